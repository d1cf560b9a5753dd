/* The table of diagnostics. Each row has the name in C, the stable code, the severity, the status that a call
   fails with, the meaning and the fix. Reports, the reference page and the Python package are all derived
   from it. */
#pragma once

#include "core/buffer.h"

/* clang-format off */
#define DIAGNOSTICS(X) \
    X(UNREADABLE_FILE, "unreadable-file", ERROR, IO, \
      "A file or folder exists, but could not be read.", \
      "Check its permissions, and that it is a regular file.") \
    X(MISSING_SOURCE, "missing-source", ERROR, NOT_FOUND, \
      "A file or folder that was given as a source does not exist.", \
      "Correct the path.") \
    X(NO_MATERIALS, "no-materials", ERROR, NOT_FOUND, \
      "A source contains no material files.", \
      "Name each material file NAME.material.json. Files and folders whose names start with a dot are skipped.") \
    X(LIMIT, "limit-exceeded", ERROR, LIMIT, \
      "A file exceeds a documented limit of size, count or nesting.", \
      "Split the file, or reduce its nesting. The message gives the limit.") \
    X(ENCODING, "invalid-encoding", ERROR, INVALID_DATA, \
      "A file is not UTF-8 text.", \
      "Save it as UTF-8, with or without a byte order mark. For MTL, OBJ and zip files, you can pass --encoding instead.") \
    X(JSON_SYNTAX, "invalid-json", ERROR, INVALID_DATA, \
      "A file is not strict JSON.", \
      "Remove comments and trailing commas, use double quotes, and write decimals with a point.") \
    X(DUPLICATE_KEY, "duplicate-key", ERROR, INVALID_DATA, \
      "An object has the same key twice.", \
      "Remove one of the two.") \
    X(UNKNOWN_KEY, "unknown-key", ERROR, INVALID_DATA, \
      "An object has a key that the format does not define.", \
      "Correct its spelling. In a material file, put your own data under \"metadata\".") \
    X(MISSING_KEY, "missing-key", ERROR, INVALID_DATA, \
      "A required key is missing.", \
      "Give a material a \"shader\" or a \"parent\", and a parameter a \"type\" and a \"value\".") \
    X(WRONG_TYPE, "wrong-type", ERROR, WRONG_TYPE, \
      "A value has the wrong type for its key or parameter.", \
      "Use the type that the message names.") \
    X(UNKNOWN_VALUE, "unknown-value", ERROR, INVALID_DATA, \
      "A value is not one of the names that its key accepts.", \
      "Use one of the names in the hint.") \
    X(OUT_OF_RANGE, "out-of-range", ERROR, OUT_OF_RANGE, \
      "A number is outside the range of its key or parameter.", \
      "Use a number in the range that the message gives.") \
    X(FACTOR_OUT_OF_RANGE, "factor-out-of-range", WARNING, OUT_OF_RANGE, \
      "A texture's factor can take its parameter outside the parameter's range.", \
      "Use a factor in the range that the message gives.") \
    X(UNSUPPORTED_VERSION, "unsupported-version", ERROR, UNSUPPORTED, \
      "A file uses a newer version of its format than horsemat supports.", \
      "Upgrade horsemat.") \
    X(UNKNOWN_EXTENSION, "unknown-extension", ERROR, UNSUPPORTED, \
      "A file requires an extension of its format that horsemat does not support.", \
      "Export the file again without that extension.") \
    X(SCHEMA, "schema-violation", ERROR, INVALID_DATA, \
      "A document does not satisfy a JSON Schema.", \
      "Change the value as the message says.") \
    X(UNKNOWN_SHADER, "unknown-shader", ERROR, NOT_FOUND, \
      "\"shader\" is neither a built-in name nor a .matershader path.", \
      "Correct the name. It is case-sensitive.") \
    X(UNKNOWN_PARAMETER, "unknown-parameter", ERROR, UNKNOWN_PARAMETER, \
      "The shader or node has no parameter with this name.", \
      "Correct the name. For a material file, `horsemat schema SHADER` lists the parameters.") \
    X(UNKNOWN_KEYWORD, "unknown-keyword", ERROR, INVALID_DATA, \
      "The shader has no keyword with this name.", \
      "Correct the name, or declare it in the shader's Keywords block.") \
    X(KEYWORD_WITHOUT_TEXTURE, "keyword-without-texture", WARNING, INVALID_DATA, \
      "A USE_..._MAP keyword is listed, but its parameter has no texture, so the keyword is ignored.", \
      "Give the parameter a texture, or remove the keyword.") \
    X(IGNORED_OPTION, "ignored-option", WARNING, INVALID_DATA, \
      "A texture option has no effect on this parameter.", \
      "Remove the option, or declare the shader's property as a [Map].") \
    X(COLOR_ABOVE_ONE, "color-above-one", WARNING, INVALID_DATA, \
      "A reflectance colour has a component above 1. It may have been written on a scale of 0 to 255.", \
      "Write linear numbers from 0 to 1, or an sRGB string such as \"#c87533\".") \
    X(COLOR_SPACE, "wrong-color-space", WARNING, INVALID_DATA, \
      "A data map is marked as sRGB, or a colour map is marked as linear.", \
      "Remove \"srgb\" to use the shader's default, unless the file really is stored that way.") \
    X(OPACITY_IGNORED, "opacity-ignored", WARNING, INVALID_DATA, \
      "A material sets an opacity, but its blend mode is opaque, so the opacity has no effect.", \
      "Set \"blend_mode\" to \"alpha\" or \"mask\" in \"states\", or remove the opacity.") \
    X(DUPLICATE_NAME, "duplicate-name", WARNING, INVALID_DATA, \
      "Two materials in a library have the same \"name\", so neither can be found by that name.", \
      "Rename one of them, or look them up by path.") \
    X(DUPLICATE_PATH, "duplicate-path", ERROR, INVALID_DATA, \
      "Two materials have the same key, or would be written to the same file.", \
      "Rename one of them, or pass a folder that contains both.") \
    X(MISSING_TEXTURE, "missing-texture", ERROR, NOT_FOUND, \
      "A texture was not found relative to the material or to the library's root.", \
      "Correct the path, or set the library's root.") \
    X(TEXTURE_STAND_IN, "texture-stand-in", WARNING, NOT_FOUND, \
      "A texture is missing, and a magenta placeholder is drawn instead, as the load options asked.", \
      "Correct the path, or set the library's root.") \
    X(MISSING_SHADER, "missing-shader", ERROR, NOT_FOUND, \
      "A shader file was not found relative to the material or to the library's root.", \
      "Correct the path, or set the library's root.") \
    X(MISSING_PARENT, "missing-parent", ERROR, NOT_FOUND, \
      "A parent material was not found relative to the material or to the library's root.", \
      "Give the parent's path, including .material.json.") \
    X(MISSING_FILE, "missing-file", ERROR, NOT_FOUND, \
      "A source refers to a layer, an included document or a buffer that does not exist.", \
      "Correct the path, or supply the file.") \
    X(PATH_CASE, "path-case", ERROR, NOT_FOUND, \
      "A path's letter case differs from the file on disk, so it works only on case-insensitive file systems.", \
      "Spell the path as the hint shows.") \
    X(PATH_BACKSLASH, "path-backslash", WARNING, INVALID_DATA, \
      "A path contains backslashes. horsemat reads them as slashes, but other programs may not.", \
      "Use forward slashes.") \
    X(PATH_ABSOLUTE, "path-absolute", WARNING, INVALID_DATA, \
      "A path is absolute, so the material works only on machines that have the file in the same place.", \
      "Make the path relative to the material, or to the library's root.") \
    X(PATH_OUTSIDE_LIBRARY, "path-outside-library", WARNING, INVALID_DATA, \
      "A path points outside the library's root, so a copy of the library would not include the file.", \
      "Move the file into the library, or put horsemat.toml in a folder that contains both.") \
    X(OUTSIDE_SOURCES, "outside-sources", ERROR, NOT_FOUND, \
      "A path or link points to a file outside the sources that the command was given, so the file was not read.", \
      "Move the file into the source's folder. If you trust the source, you can pass --allow with the file's folder.") \
    X(PARENT_CYCLE, "parent-cycle", ERROR, INVALID_DATA, \
      "A material is its own ancestor.", \
      "Remove one \"parent\" from the chain that the message shows.") \
    X(SHADER_SYNTAX, "shader-syntax", ERROR, INVALID_DATA, \
      "A .matershader file has a syntax error.", \
      "Correct the file as the message says.") \
    X(MISSING_INCLUDE, "missing-include", ERROR, NOT_FOUND, \
      "An #include was not found relative to its file, on the include paths or among the built-in files.", \
      "Correct the path, or add an include path.") \
    X(INCLUDE_CYCLE, "include-cycle", ERROR, INVALID_DATA, \
      "A file includes itself, directly or through other files.", \
      "Remove one #include from the chain, or start the file with #pragma once.") \
    X(SHADER_COMPILE, "shader-compile", ERROR, INVALID_DATA, \
      "A shader's GLSL does not compile.", \
      "Correct the code as the compiler's message says.") \
    X(UNREADABLE_IMAGE, "unreadable-image", ERROR, INVALID_DATA, \
      "A texture is damaged, truncated, or in a format that horsemat does not read.", \
      "Export or download it again. The message names the cause.") \
    X(LFS_POINTER, "lfs-pointer", ERROR, INVALID_DATA, \
      "A texture file is a Git LFS pointer, and not the image itself.", \
      "Run `git lfs pull`. In CI, enable LFS in the checkout step.") \
    X(UNUSED_TEXTURE, "unused-texture", INFO, INVALID_DATA, \
      "The library contains an image that no material uses.", \
      "Delete it, or move it out of the library.") \
    X(DUPLICATE_TEXTURE, "duplicate-texture", INFO, INVALID_DATA, \
      "Materials use two texture files that are identical.", \
      "Point the materials at one file, and delete the other.") \
    X(NOT_A_NORMAL_MAP, "not-a-normal-map", WARNING, INVALID_DATA, \
      "The texels of a normal map are not tangent-space directions.", \
      "Check that the path points to the normal map. A height map belongs in \"height\".") \
    X(NORMAL_NOT_UNIT, "normal-not-unit", WARNING, INVALID_DATA, \
      "The vectors of a normal map are far from unit length.", \
      "Normalise the map after blending or painting it, and export it as linear data, not as sRGB.") \
    X(NORMAL_SKEWED, "normal-skewed", WARNING, INVALID_DATA, \
      "The normals of a normal map lean to one side on average, which tilts the whole surface.", \
      "Bake or export the map again as linear data. A flat texel is (128, 128, 255).") \
    X(NORMAL_GREEN_FLIPPED, "normal-green-flipped", WARNING, INVALID_DATA, \
      "A normal map's green channel appears to be flipped, since its slopes fit a surface only when it is inverted.", \
      "Change the texture's \"convention\", or invert its green channel, as the hint says.") \
    X(NORMAL_MAP_MISPLACED, "normal-map-misplaced", WARNING, INVALID_DATA, \
      "A normal map is assigned to a parameter that does not take normals.", \
      "Check whether two paths have been swapped.") \
    X(ALBEDO_IMPLAUSIBLE, "albedo-implausible", WARNING, INVALID_DATA, \
      "A large part of a non-metal is darker than charcoal or brighter than fresh snow.", \
      "Keep the albedo between about 30 and 245 in sRGB, and do not paint light or shadow into it.") \
    X(METAL_TOO_DARK, "metal-too-dark", WARNING, INVALID_DATA, \
      "A large part of a bare metal reflects less light than any real metal.", \
      "Brighten its albedo, or mark dirt, rust and paint as non-metal.") \
    X(METALLIC_IN_BETWEEN, "metallic-in-between", WARNING, INVALID_DATA, \
      "Most of a metalness map is neither 0 nor 1, but real surfaces are either metal or not.", \
      "Use grey only for thin edges and dust, and check that this is the right map and channel.") \
    X(CONSTANT_MAP, "constant-map", INFO, INVALID_DATA, \
      "A map has the same value everywhere.", \
      "Replace it with the constant in the hint, to save memory.") \
    X(COLOR_IN_GREY_MAP, "color-in-grey-map", WARNING, INVALID_DATA, \
      "A parameter that takes one number has a colour image, and reads only its red channel.", \
      "If it is a packed map, set its \"channel\". Otherwise check the path.") \
    X(UNUSED_ALPHA, "unused-alpha", INFO, INVALID_DATA, \
      "A texture has an alpha channel that is empty, or that no material reads.", \
      "Save the texture without alpha, or use a blend mode that shows it.") \
    X(ASPECT_MISMATCH, "aspect-mismatch", WARNING, INVALID_DATA, \
      "Two maps that cover the same surface have different aspect ratios.", \
      "Check that both belong to the same texture set, and that neither was cropped.") \
    X(NOT_CHECKED, "not-checked", WARNING, INVALID_DATA, \
      "The house rules ignore an error that stops a material from loading, so the later checks could not run.", \
      "Fix that error, or ignore this code too.") \
    X(UNCHECKED_FEATURE, "unchecked-feature", INFO, INVALID_DATA, \
      "A source has an extension, shader or image that horsemat cannot check. It may be valid.", \
      "Check it in the program that it was made for.") \
    X(LAYER_MISMATCH, "layer-mismatch", ERROR, INVALID_DATA, \
      "The layers of a texture differ in size or bit depth, or a cube map's faces are not square.", \
      "Export all layers with the same size and bit depth.") \
    X(MISSING_CHANNEL, "missing-channel", WARNING, INVALID_DATA, \
      "A material reads a texture's alpha channel, but the image has no alpha.", \
      "Set the right \"channel\", or export the image with alpha.") \
    X(INVALID_CONFIG, "invalid-config", ERROR, INVALID_DATA, \
      "The house rules, or the schema that they refer to, are invalid.", \
      "Correct the file as the message says.") \
    X(UNMATCHED_OVERRIDE, "unmatched-override", WARNING, INVALID_DATA, \
      "A path in the house rules' overrides matches no file, so its settings have no effect.", \
      "Correct or remove the path. It is relative to the rules file.") \
    X(TEXTURE_TOO_LARGE, "texture-too-large", ERROR, INVALID_DATA, \
      "A texture's width or height exceeds the house rule max_texture_size.", \
      "Downscale the texture, or raise the limit for its folder.") \
    X(NOT_POWER_OF_TWO, "not-power-of-two", ERROR, INVALID_DATA, \
      "The house rule power_of_two is on, and a texture's width or height is not a power of two.", \
      "Resize the texture.") \
    X(OVER_MEMORY_BUDGET, "over-memory-budget", ERROR, INVALID_DATA, \
      "Textures use more memory than the house rule max_material_mb or max_library_mb allows.", \
      "Downscale the textures, pack their channels, or replace constant maps with values.") \
    X(SHADER_NOT_ALLOWED, "shader-not-allowed", ERROR, INVALID_DATA, \
      "A material's shader is not listed in the house rule allowed_shaders.", \
      "Use one of the allowed shaders.") \
    X(NAME_NOT_ALLOWED, "name-not-allowed", ERROR, INVALID_DATA, \
      "A material's name does not match the house rule name_pattern.", \
      "Rename the material.") \
    X(INVALID_SOURCE, "invalid-source", ERROR, INVALID_DATA, \
      "A file that is being imported breaks the rules of its format.", \
      "Correct the file as the message says, or export it again.") \
    X(MISSING_EXTRA, "missing-extra", ERROR, UNSUPPORTED, \
      "A format needs an optional package that is not installed.", \
      "Run the install command that the message gives.") \
    X(DROPPED_FEATURE, "dropped-feature", WARNING, INVALID_DATA, \
      "A conversion left out a feature that the target format does not support.", \
      "Bake the feature into a texture, or choose a format that supports it.") \
    X(APPROXIMATED, "approximated", INFO, INVALID_DATA, \
      "A conversion approximated a feature that the target format cannot represent exactly.", \
      "Check the result, and adjust it if necessary.") \
    X(GUESSED, "guessed", INFO, INVALID_DATA, \
      "A source is ambiguous, and the conversion chose the most likely meaning.", \
      "Check the choice, and edit the result if it is wrong.") \
    X(SUSPECT_VALUE, "suspect-value", WARNING, INVALID_DATA, \
      "A source has a value that is almost certainly a mistake, and the conversion replaced it.", \
      "Correct the source.") \
    X(BAKED, "baked", INFO, INVALID_DATA, \
      "A material's custom shader was baked into maps, either on request or because the format has no shaders.", \
      "Use --bake to set the size of the maps, and --bake-mesh to bake them for a mesh's UVs.") \
    X(BAKE_INCOMPLETE, "bake-incomplete", WARNING, INVALID_DATA, \
      "A shader does something that baked maps cannot capture, such as changing with the view or over time.", \
      "Check the result. For a solid or triplanar pattern, bake on the mesh that will use it.") \
    X(BAKE_UV_LAYOUT, "bake-uv-layout", WARNING, INVALID_DATA, \
      "The mesh that a material is baked on has UVs that overlap, have no area, or lie outside 0 to 1.", \
      "Unwrap the mesh so that each triangle has its own area in the unit square.") \
    X(BAKE_FAILED, "bake-failed", ERROR, INVALID_DATA, \
      "A material could not be baked.", \
      "The message names the cause, such as a raw FragmentShader, a mesh with no UVs, or no graphics driver.") \
    X(PATH_GUESSED, "path-guessed", WARNING, INVALID_DATA, \
      "A path in a source matches no file, so the only file with a similar path was used.", \
      "Correct the path in the source.") \
    X(UNUSED_FILE, "unused-file", INFO, INVALID_DATA, \
      "A file among the sources was not used by any material.", \
      "If it is a map, rename it, or add a pattern that matches its name.") \
    X(OUTPUT_EXISTS, "output-exists", ERROR, IO, \
      "An output would overwrite a source, or a file that was not made from this source. The file was left unchanged.", \
      "Choose another folder, or pass --force to replace the file. --force never replaces a source.") \
    X(EDIT_CONFLICT, "edit-conflict", ERROR, INVALID_DATA, \
      "An output was edited, and the same value has since changed in its source. The edit was kept.", \
      "Pass --keep-edits to keep the edit for good, or --force to use the source's value.") \
    X(EDIT_ADOPTED, "edit-adopted", WARNING, INVALID_DATA, \
      "An output has no record of an earlier conversion, and differs from its source. The differences are kept as edits.", \
      "To use the source's values instead, delete the file and convert again.") \
    X(EDIT_REPLACED, "edit-replaced", WARNING, INVALID_DATA, \
      "--force replaced an edited file with the source's version, and saved the old file as a backup.", \
      "Delete the backup when you no longer need it.") \
    X(STALE_OUTPUT, "stale-output", WARNING, INVALID_DATA, \
      "An output was made from a source that no longer exists, or no longer needs it.", \
      "Pass --prune to remove it. An output that has been edited, or is still in use, is kept.") \
    X(WRITE_FAILED, "write-failed", ERROR, IO, \
      "A file could not be written.", \
      "The message names the cause, such as a read-only file or a full disk.") \
    X(UNSUPPORTED_STAGE, "unsupported-stage", ERROR, UNSUPPORTED, \
      "A shader has a geometry or tessellation stage, which the target or device does not support.", \
      "Choose another target or device, or move the work into a Displace block.") \
    X(COMPILE_FAILED, "compile-failed", ERROR, IO, \
      "A shader's output files could not be written, or a vendor's compiler rejected them.", \
      "The message names the cause.") \
    X(WORKER_LOST, "worker-lost", ERROR, INVALID_DATA, \
      "The process that was working on a material crashed or exceeded the time limit. The rest of the run continued.", \
      "Look for an endless loop in the shader, or a lack of memory. Use --time-limit to allow more time.") \
    X(EMPTY_PICTURE, "empty-image", WARNING, INVALID_DATA, \
      "A thumbnail is empty: the camera misses the subject or sees only its back, or the subject is fully transparent.", \
      "Give the camera an azimuth and an elevation instead of a position, so that it frames the subject.") \
    X(RENDER_FAILED, "render-failed", ERROR, DEVICE, \
      "A material could not be rendered, or its image could not be written.", \
      "The message names the cause, such as a damaged image or a full disk.")

typedef enum diagnostic_code {
#define X(name, ...) DIAGNOSTIC_##name,
    DIAGNOSTICS(X)
#undef X
} diagnostic_code;
/* clang-format on */

typedef struct diagnostic_kind {
    const char *code, *meaning, *fix;
    hm_severity severity;
    hm_status status;
} diagnostic_kind;

const diagnostic_kind *diagnostic_kind_of(diagnostic_code code);
const char *diagnostic_severity_name(hm_severity severity);

/* Writes the table as a JSON array. */
void diagnostics_write(buffer *json);
