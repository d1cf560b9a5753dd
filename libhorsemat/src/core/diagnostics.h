/* Every diagnostic: its name in C, its stable code, its severity, the status that a call fails with, what it
   means, and how to fix it. Messages, docs/diagnostics.md and the Python package all read this table. */
#pragma once

#include "core/buffer.h"

/* clang-format off */
#define DIAGNOSTICS(X) \
    X(UNREADABLE_FILE, "unreadable-file", ERROR, IO, \
      "A file or folder exists but could not be read.", \
      "Check its permissions, and that it is a regular file.") \
    X(MISSING_SOURCE, "missing-source", ERROR, NOT_FOUND, \
      "The file or folder that was asked for does not exist.", \
      "Correct the path.") \
    X(NO_MATERIALS, "no-materials", ERROR, NOT_FOUND, \
      "A source holds no material file.", \
      "Material files are named NAME.material.json. Folders whose names start with a dot are skipped.") \
    X(LIMIT, "limit-exceeded", ERROR, LIMIT, \
      "A file is past a stated limit of size, count or nesting.", \
      "Split it or flatten it.") \
    X(ENCODING, "invalid-encoding", ERROR, INVALID_DATA, \
      "A file is not UTF-8 text.", \
      "Save it as UTF-8, with or without a byte order mark. For MTL, OBJ and zip files, --encoding names another.") \
    X(JSON_SYNTAX, "invalid-json", ERROR, INVALID_DATA, \
      "A file is not strict JSON.", \
      "Remove comments and trailing commas, use double quotes, and write decimals with a point.") \
    X(DUPLICATE_KEY, "duplicate-key", ERROR, INVALID_DATA, \
      "An object gives one key twice.", \
      "Keep one of the two.") \
    X(UNKNOWN_KEY, "unknown-key", ERROR, INVALID_DATA, \
      "An object has a key that the format does not.", \
      "Correct its spelling. In a material file, your own data goes under \"metadata\".") \
    X(MISSING_KEY, "missing-key", ERROR, INVALID_DATA, \
      "A required key is absent.", \
      "Give a material a \"shader\" or a \"parent\", and a parameter a \"type\" and a \"value\".") \
    X(WRONG_TYPE, "wrong-type", ERROR, WRONG_TYPE, \
      "A value is not of the type that its key or parameter takes.", \
      "Use the type that the message names.") \
    X(UNKNOWN_VALUE, "unknown-value", ERROR, INVALID_DATA, \
      "A value is not one of the names that its key takes.", \
      "Use one of the names in the hint.") \
    X(OUT_OF_RANGE, "out-of-range", ERROR, OUT_OF_RANGE, \
      "A number is outside the range of its key or parameter.", \
      "Bring it into the range that the message gives.") \
    X(FACTOR_OUT_OF_RANGE, "factor-out-of-range", WARNING, OUT_OF_RANGE, \
      "A texture's factor takes its parameter outside that parameter's range.", \
      "Bring the factor into the range that the message gives.") \
    X(UNSUPPORTED_VERSION, "unsupported-version", ERROR, UNSUPPORTED, \
      "A file is in a later version of the format.", \
      "Upgrade horsemat.") \
    X(UNKNOWN_EXTENSION, "unknown-extension", ERROR, UNSUPPORTED, \
      "A file requires an extension of its format that horsemat does not know.", \
      "Export it without that extension.") \
    X(SCHEMA, "schema-violation", ERROR, INVALID_DATA, \
      "A document does not satisfy a JSON Schema.", \
      "Change the value as the message says.") \
    X(UNKNOWN_SHADER, "unknown-shader", ERROR, NOT_FOUND, \
      "\"shader\" is neither a built-in name nor a .matershader path.", \
      "Correct the name. Letter case counts.") \
    X(UNKNOWN_PARAMETER, "unknown-parameter", ERROR, UNKNOWN_PARAMETER, \
      "The shader or the node has no parameter of this name.", \
      "Correct the name. For a material file, `horsemat schema SHADER` lists them all.") \
    X(UNKNOWN_KEYWORD, "unknown-keyword", ERROR, INVALID_DATA, \
      "The shader has no keyword of this name.", \
      "Correct the name, or declare it in the shader's Keywords block.") \
    X(KEYWORD_WITHOUT_TEXTURE, "keyword-without-texture", WARNING, INVALID_DATA, \
      "A USE_..._MAP keyword is listed, but its parameter has no texture, so it is ignored.", \
      "Give the parameter a texture, or remove the keyword.") \
    X(IGNORED_OPTION, "ignored-option", WARNING, INVALID_DATA, \
      "A texture option has no effect on this parameter.", \
      "Remove it, or make the shader's property a [Map].") \
    X(COLOR_ABOVE_ONE, "color-above-one", WARNING, INVALID_DATA, \
      "A colour that reflects light is brighter than 1, as when it is written on a scale of 0 to 255.", \
      "Write linear numbers from 0 to 1, or an sRGB string such as \"#c87533\".") \
    X(COLOR_SPACE, "wrong-color-space", WARNING, INVALID_DATA, \
      "A data map is marked as sRGB, or a colour map as linear.", \
      "Remove \"srgb\", unless the file really is stored so: the shader knows what is usual.") \
    X(OPACITY_IGNORED, "opacity-ignored", WARNING, INVALID_DATA, \
      "A material gives an opacity, but its blend mode is opaque, which ignores it.", \
      "Set \"blend_mode\" to \"alpha\" or \"mask\" in \"states\", or remove the opacity.") \
    X(DUPLICATE_NAME, "duplicate-name", WARNING, INVALID_DATA, \
      "Two materials of a library give the same \"name\", so it finds neither.", \
      "Rename one, or look them up by path.") \
    X(DUPLICATE_PATH, "duplicate-path", ERROR, INVALID_DATA, \
      "Two materials have the same key, or would be written to the same file.", \
      "Rename one, or pass the folder that holds both.") \
    X(MISSING_TEXTURE, "missing-texture", ERROR, NOT_FOUND, \
      "A texture is neither beside the material nor under the library's root.", \
      "Correct the path, or set the root.") \
    X(TEXTURE_STAND_IN, "texture-stand-in", WARNING, NOT_FOUND, \
      "A texture is missing, and magenta stands in for it as was asked.", \
      "Correct the path, or set the root.") \
    X(MISSING_SHADER, "missing-shader", ERROR, NOT_FOUND, \
      "A shader file is neither beside the material nor under the library's root.", \
      "Correct the path, or set the root.") \
    X(MISSING_PARENT, "missing-parent", ERROR, NOT_FOUND, \
      "A parent is neither beside the material nor under the library's root.", \
      "Give the parent's path, with its .material.json.") \
    X(MISSING_FILE, "missing-file", ERROR, NOT_FOUND, \
      "A layer, an included document or a buffer that a source names does not exist.", \
      "Correct the path, or supply the file.") \
    X(PATH_CASE, "path-case", ERROR, NOT_FOUND, \
      "A path differs from the file on disk in letter case, which works only on some systems.", \
      "Spell it as the hint does.") \
    X(PATH_BACKSLASH, "path-backslash", WARNING, INVALID_DATA, \
      "A path has backslashes. horsemat reads them as slashes, but other programs may not.", \
      "Use forward slashes.") \
    X(PATH_ABSOLUTE, "path-absolute", WARNING, INVALID_DATA, \
      "A path is absolute, so the material works only on machines that are laid out alike.", \
      "Write it relative to the material, or to the library's root.") \
    X(PATH_OUTSIDE_LIBRARY, "path-outside-library", WARNING, INVALID_DATA, \
      "A path leaves the library's root, so a copy of the library would lack the file.", \
      "Move the file in, or put horsemat.toml in a folder that holds both.") \
    X(OUTSIDE_SOURCES, "outside-sources", ERROR, NOT_FOUND, \
      "A path or a link in a source leads to a file that the command was not given, so it was not read.", \
      "Move the file in or, if you trust the source, pass --allow with the file's folder.") \
    X(PARENT_CYCLE, "parent-cycle", ERROR, INVALID_DATA, \
      "A material is its own ancestor.", \
      "Remove one \"parent\" from the chain in the message.") \
    X(SHADER_SYNTAX, "shader-syntax", ERROR, INVALID_DATA, \
      "A .matershader file does not follow the format.", \
      "Change it as the message says.") \
    X(MISSING_INCLUDE, "missing-include", ERROR, NOT_FOUND, \
      "An #include is not beside its file, on the include paths or built in.", \
      "Correct the path, or add an include path.") \
    X(INCLUDE_CYCLE, "include-cycle", ERROR, INVALID_DATA, \
      "A file includes itself, directly or through others.", \
      "Remove one #include from the chain, or start the file with #pragma once.") \
    X(SHADER_COMPILE, "shader-compile", ERROR, INVALID_DATA, \
      "The GLSL of a shader does not compile.", \
      "Change it as the compiler's message says.") \
    X(UNREADABLE_IMAGE, "unreadable-image", ERROR, INVALID_DATA, \
      "A texture is damaged, cut short, or in a format that horsemat does not read.", \
      "Export or download it again. The message names the cause.") \
    X(LFS_POINTER, "lfs-pointer", ERROR, INVALID_DATA, \
      "A texture is a Git LFS pointer, and not the image that it stands for.", \
      "Run `git lfs pull`. In CI, check out with LFS turned on.") \
    X(UNUSED_TEXTURE, "unused-texture", INFO, INVALID_DATA, \
      "No material uses an image that is in the library.", \
      "Delete it, or move it out of the library.") \
    X(DUPLICATE_TEXTURE, "duplicate-texture", INFO, INVALID_DATA, \
      "Two textures that are in use have the same bytes.", \
      "Point the materials at one, and delete the other.") \
    X(NOT_A_NORMAL_MAP, "not-a-normal-map", WARNING, INVALID_DATA, \
      "The texels of a normal map are not tangent-space directions.", \
      "Check that the path names the normal map. A height map belongs in \"height\".") \
    X(NORMAL_NOT_UNIT, "normal-not-unit", WARNING, INVALID_DATA, \
      "The vectors of a normal map are far from unit length.", \
      "Normalise it after blending or painting, and export it as data, with no sRGB curve.") \
    X(NORMAL_SKEWED, "normal-skewed", WARNING, INVALID_DATA, \
      "A normal map leans to one side on average, which tilts the whole surface.", \
      "Bake or export it again as data. A flat texel is (128, 128, 255).") \
    X(NORMAL_GREEN_FLIPPED, "normal-green-flipped", WARNING, INVALID_DATA, \
      "The slopes of a normal map form a surface only if its green is read the other way.", \
      "Change its \"convention\", or invert its green, as the hint says.") \
    X(NORMAL_MAP_MISPLACED, "normal-map-misplaced", WARNING, INVALID_DATA, \
      "A normal map is given to a parameter that is not a normal.", \
      "Check that two paths are not swapped.") \
    X(ALBEDO_IMPLAUSIBLE, "albedo-implausible", WARNING, INVALID_DATA, \
      "Much of a non-metal is darker than charcoal or brighter than fresh snow.", \
      "Keep albedo within about 30 to 245 in sRGB, and paint no light or shadow into it.") \
    X(METAL_TOO_DARK, "metal-too-dark", WARNING, INVALID_DATA, \
      "Much of a bare metal reflects less than any real one.", \
      "Brighten its albedo, or mark dirt, rust and paint as non-metal.") \
    X(METALLIC_IN_BETWEEN, "metallic-in-between", WARNING, INVALID_DATA, \
      "Most of a metalness map is neither 0 nor 1, as no real surface is.", \
      "Keep greys for thin edges and dust, and check that it is the right map and channel.") \
    X(CONSTANT_MAP, "constant-map", INFO, INVALID_DATA, \
      "A map has one value all over.", \
      "Give the value itself, as the hint does, and save the memory.") \
    X(COLOR_IN_GREY_MAP, "color-in-grey-map", WARNING, INVALID_DATA, \
      "A parameter that takes one number is given a colour image, and reads only its red.", \
      "If it is a packed map, name its \"channel\". Else check the path.") \
    X(UNUSED_ALPHA, "unused-alpha", INFO, INVALID_DATA, \
      "A texture has an alpha channel that is blank, or that no material reads.", \
      "Save it without alpha, or use a blend mode that shows it.") \
    X(ASPECT_MISMATCH, "aspect-mismatch", WARNING, INVALID_DATA, \
      "Two maps that lie over each other have different aspect ratios.", \
      "Check that both belong to the same set, and that neither was cropped.") \
    X(NOT_CHECKED, "not-checked", WARNING, INVALID_DATA, \
      "House rules excuse an error that stops a material from loading, so the later stages cannot check it.", \
      "Mend that error, or ignore this code too.") \
    X(UNCHECKED_FEATURE, "unchecked-feature", INFO, INVALID_DATA, \
      "A source has an extension, a shader or an image that horsemat cannot check. It may well be right.", \
      "Check it in the program that it was made for.") \
    X(LAYER_MISMATCH, "layer-mismatch", ERROR, INVALID_DATA, \
      "The layers of a texture differ in size or depth, or a cube's faces are not square.", \
      "Export them all alike.") \
    X(MISSING_CHANNEL, "missing-channel", WARNING, INVALID_DATA, \
      "A texture is read through its alpha, and its image has none.", \
      "Name the right channel, or export the image with alpha.") \
    X(INVALID_CONFIG, "invalid-config", ERROR, INVALID_DATA, \
      "The house rules, or the schema that they name, cannot be used.", \
      "Change the file as the message says.") \
    X(UNMATCHED_OVERRIDE, "unmatched-override", WARNING, INVALID_DATA, \
      "A path in the house rules' overrides matches no file, so its settings apply to nothing.", \
      "Correct the path, which is relative to the rules' file, or remove it.") \
    X(TEXTURE_TOO_LARGE, "texture-too-large", ERROR, INVALID_DATA, \
      "A texture has a side longer than the house rule max_texture_size.", \
      "Shrink it, or raise the limit for its folder.") \
    X(NOT_POWER_OF_TWO, "not-power-of-two", ERROR, INVALID_DATA, \
      "The house rule power_of_two is on, and a side of a texture is not one.", \
      "Resize it.") \
    X(OVER_MEMORY_BUDGET, "over-memory-budget", ERROR, INVALID_DATA, \
      "Textures take more memory than the house rule max_material_mb or max_library_mb.", \
      "Shrink or pack them, or replace constant maps with values.") \
    X(SHADER_NOT_ALLOWED, "shader-not-allowed", ERROR, INVALID_DATA, \
      "A material's shader is not in the house rule allowed_shaders.", \
      "Use one that is.") \
    X(NAME_NOT_ALLOWED, "name-not-allowed", ERROR, INVALID_DATA, \
      "A material's name does not match the house rule name_pattern.", \
      "Rename it.") \
    X(INVALID_SOURCE, "invalid-source", ERROR, INVALID_DATA, \
      "A file to import breaks its format's rules.", \
      "Mend it as the message says, or export it again.") \
    X(MISSING_EXTRA, "missing-extra", ERROR, UNSUPPORTED, \
      "A format needs an optional package that is not installed.", \
      "Run the install command that the message gives.") \
    X(DROPPED_FEATURE, "dropped-feature", WARNING, INVALID_DATA, \
      "A conversion leaves out something that the other side cannot hold.", \
      "Bake it into a texture, or choose a format that has it.") \
    X(APPROXIMATED, "approximated", INFO, INVALID_DATA, \
      "A conversion gives the nearest thing that the other side can hold.", \
      "Look at the result, and adjust it if need be.") \
    X(GUESSED, "guessed", INFO, INVALID_DATA, \
      "A source leaves something open, and the conversion chose the likely meaning.", \
      "Check the choice, and change the result if it is wrong.") \
    X(SUSPECT_VALUE, "suspect-value", WARNING, INVALID_DATA, \
      "A source has a value that cannot be what was meant, and the conversion changed it.", \
      "Correct the source.") \
    X(BAKED, "baked", INFO, INVALID_DATA, \
      "A material's own shader was baked into maps, because that was asked for or the format has no shaders.", \
      "--bake sets their size, and --bake-mesh the mesh whose UVs they are for.") \
    X(BAKE_INCOMPLETE, "bake-incomplete", WARNING, INVALID_DATA, \
      "A shader does something that baked maps cannot hold, such as changing with the view or the time.", \
      "Look at the result. For a solid or triplanar pattern, bake on the mesh that it is for.") \
    X(BAKE_UV_LAYOUT, "bake-uv-layout", WARNING, INVALID_DATA, \
      "The mesh that a material is baked on has UVs that overlap, have no area, or lie outside 0 to 1.", \
      "Unwrap the mesh so that each triangle has a place of its own in the unit square.") \
    X(BAKE_FAILED, "bake-failed", ERROR, INVALID_DATA, \
      "A material could not be baked.", \
      "The message names the cause, such as a raw FragmentShader, a mesh with no UVs, or no graphics driver.") \
    X(PATH_GUESSED, "path-guessed", WARNING, INVALID_DATA, \
      "A source's path names no file, and the one file that nearly matches was taken.", \
      "Correct the path in the source.") \
    X(UNUSED_FILE, "unused-file", INFO, INVALID_DATA, \
      "A file among the sources became part of no material.", \
      "If it is a map, rename it or add a pattern for its name.") \
    X(OUTPUT_EXISTS, "output-exists", ERROR, IO, \
      "A source, or a file that did not come from this source, is where an output would go. It was left alone.", \
      "Choose another folder. --force replaces the file, unless it is a source.") \
    X(EDIT_CONFLICT, "edit-conflict", ERROR, INVALID_DATA, \
      "An output was edited, and its source has since changed the same thing. The edit stays.", \
      "Pass --keep-edits to settle on the edit, or --force to take the source's.") \
    X(EDIT_ADOPTED, "edit-adopted", WARNING, INVALID_DATA, \
      "An output has no record, and differs from its source. The differences are kept as edits.", \
      "To take the source's instead, delete the file and convert again.") \
    X(EDIT_REPLACED, "edit-replaced", WARNING, INVALID_DATA, \
      "--force replaced an edit with the source's version, and kept the old file as a backup.", \
      "Delete the backup once you no longer need it.") \
    X(STALE_OUTPUT, "stale-output", WARNING, INVALID_DATA, \
      "An output came from a source that is gone.", \
      "--prune removes it, unless it has been edited or is still in use.") \
    X(WRITE_FAILED, "write-failed", ERROR, IO, \
      "A file could not be written.", \
      "The message names the cause, such as a read-only file or a full disk.") \
    X(UNSUPPORTED_STAGE, "unsupported-stage", ERROR, UNSUPPORTED, \
      "A shader has a geometry or tessellation stage, and the target or the device has none.", \
      "Choose another target or device, or move the work into a Displace block.") \
    X(COMPILE_FAILED, "compile-failed", ERROR, IO, \
      "A shader's files could not be written, or a vendor's compiler refused them.", \
      "The message names the cause.") \
    X(WORKER_LOST, "worker-lost", ERROR, INVALID_DATA, \
      "The process that worked on a material crashed, or passed the time limit. The rest of the run went on.", \
      "Look for an endless loop in its shader, or for a lack of memory. --time-limit allows longer.") \
    X(EMPTY_PICTURE, "empty-picture", WARNING, INVALID_DATA, \
      "A thumbnail shows nothing of its subject: the camera misses it, sees only its back, or it is wholly transparent.", \
      "Give the camera an azimuth and an elevation in place of a position, so that it frames the subject.") \
    X(RENDER_FAILED, "render-failed", ERROR, DEVICE, \
      "A material could not be drawn, or its picture could not be written.", \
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

/* The table as a JSON array. */
void diagnostics_write(buffer *json);
