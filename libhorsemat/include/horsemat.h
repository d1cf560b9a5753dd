/* horsemat: materials from a JSON file to uniform buffers and pixels.

   Errors       Each call returns an hm_status, and a failure leaves a message for hm_error_message(). The
                library never aborts, exits or prints.
   Handles      A handle is a typed struct around a 64-bit id, and zero is the null handle. A handle that was
                destroyed, or belongs to another context, fails with HM_ERROR_INVALID_HANDLE. Objects keep
                alive what they use, so handles may be destroyed in any order.
   Descriptors  Zero the struct, set struct_size to its sizeof, and then set the fields that you need. Zero is
                always the default, and `reserved` must stay zero. New fields are only added at the end. The
                library keeps no pointer to a descriptor after the call.
   Threads      Any thread may make any call, except that a device in the host's OpenGL context must be used
                on that context's thread. Calls on one hm_context run one at a time, except while they decode
                or encode images, load a library, or check or compile shaders.
   Conventions  Space is right-handed, with +Y up. Colours are linear, angles are in radians, matrices are
                column-major, images start at the top row, and text is UTF-8. */
#ifndef HORSEMAT_H
#define HORSEMAT_H

#include <stddef.h>
#include <stdint.h>

#if SIZE_MAX != UINT64_MAX
#error "horsemat is for 64-bit targets"
#endif

#if defined(_WIN32) && defined(HM_BUILD_SHARED)
#define HM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define HM_API __attribute__((visibility("default")))
#else
#define HM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define HM_VERSION_MAJOR 2
#define HM_VERSION_MINOR 0
#define HM_VERSION_PATCH 0

/* This changes only when programs must be rebuilt. It is the number in libhorsemat.so.1. */
#define HM_ABI_VERSION 1

/* ---- Status ------------------------------------------------------------------------------------------ */

/* Every call that can fail returns one of these. After a failure, `hm_error_message()` describes the
   cause. */
typedef enum hm_status {
    HM_OK = 0,
    HM_ERROR_INVALID_ARGUMENT = 1,
    HM_ERROR_INVALID_HANDLE = 2,
    HM_ERROR_OUT_OF_MEMORY = 3,
    HM_ERROR_NOT_FOUND = 4,    /* a file, or a material in a library, does not exist */
    HM_ERROR_IO = 5,           /* a file could not be read or written */
    HM_ERROR_INVALID_DATA = 6, /* a document, shader or image has errors */
    HM_ERROR_UNSUPPORTED = 7,
    HM_ERROR_LIMIT = 8, /* an input exceeds a documented limit of size, count or nesting */
    HM_ERROR_UNKNOWN_PARAMETER = 9,
    HM_ERROR_WRONG_TYPE = 10,
    HM_ERROR_OUT_OF_RANGE = 11,
    HM_ERROR_NO_DEVICE = 12, /* no graphics device could be opened; the message lists each attempt */
    HM_ERROR_DEVICE = 13,    /* the driver reported an error */
    HM_ERROR_FORKED = 14     /* this process was forked after its parent had used a device */
} hm_status;

/* Returns the version of the library in use, as "major.minor.patch". */
HM_API const char *hm_version(void);

/* Returns the message of the last call that failed on this thread. The next call into the library on this
   thread may overwrite it. */
HM_API const char *hm_error_message(void);

/* ---- Contexts and handles ---------------------------------------------------------------------------- */

/* A context owns every handle, and needs no GPU. A device draws the materials of one context. */
typedef struct hm_context hm_context;
typedef struct hm_device hm_device;

/* clang-format off */
/* The handle types. Each is released by its own `_destroy` call, or when its context is destroyed. */
typedef struct hm_blob { uint64_t id; } hm_blob;               /* bytes or text that a call returned */
typedef struct hm_report { uint64_t id; } hm_report;           /* a list of diagnostics */
typedef struct hm_shader { uint64_t id; } hm_shader;           /* a parsed .matershader file */
typedef struct hm_texture { uint64_t id; } hm_texture;         /* an image file, or pixels in memory */
typedef struct hm_material { uint64_t id; } hm_material;       /* a shader with values and states */
typedef struct hm_instance { uint64_t id; } hm_instance;       /* a material with overrides; what is drawn */
typedef struct hm_library { uint64_t id; } hm_library;         /* a folder of materials */
typedef struct hm_mesh { uint64_t id; } hm_mesh;
typedef struct hm_environment { uint64_t id; } hm_environment; /* prefiltered image-based lighting */
typedef struct hm_scene { uint64_t id; } hm_scene;             /* meshes with instances and transforms */
typedef struct hm_boundary { uint64_t id; } hm_boundary;       /* the folders that a load may read */
/* clang-format on */

/* The severity of a diagnostic or a log message. Only an error makes a load fail. */
typedef enum hm_severity { HM_SEVERITY_ERROR = 0, HM_SEVERITY_WARNING = 1, HM_SEVERITY_INFO = 2 } hm_severity;

/* The function that a `decode_image` callback calls with its result. Pass either the decoded image, which is
   copied before the function returns, or NULL and an error message. */
struct hm_image;
typedef void (*hm_image_receiver)(void *state, const struct hm_image *image, const char *error);

/* The options of a context. All callbacks are optional. They may run on any thread that calls the library, or
   on the library's own threads, and must not call the library. */
typedef struct hm_context_desc {
    size_t struct_size;
    /* Receives messages that are not a call's failure, such as a driver's warning or a texture that was
       replaced by a placeholder. */
    void (*log)(void *user, hm_severity severity, const char *message);
    /* Works like realloc, with the same alignment, and frees the memory when size is 0. It is used for
       horsemat's own allocations, but not for those of its dependencies. */
    void *(*reallocate)(void *user, void *memory, size_t size);
    void *user; /* passed to every callback */
    /* A virtual file system, such as a pack file. Set both callbacks or neither. Every path is looked up here
       before it is looked up on disk, with its "." and "name/.." components removed. find_file returns 0 if
       the host does not have the file. Otherwise it sets the size, and may set a non-zero version that
       changes with the contents, which hot reload and the disk cache use. read_file returns 0 if it fails. A
       library can only be loaded from a folder on disk. */
    int (*find_file)(void *user, const char *path, uint64_t *size, uint64_t *version);
    int (*read_file)(void *user, const char *path, void *bytes, size_t size);
    /* Decodes image formats that the library does not support, such as WebP or EXR with DWA compression. It
       calls receive once, passing state, or returns without calling it if it does not know the format. The
       result is downscaled and cached like any other image. */
    void (*decode_image)(void *user, const void *file, size_t size, hm_image_receiver receive, void *state);
} hm_context_desc;

/* Creates a context. `desc` may be NULL for the defaults. */
HM_API hm_status hm_context_create(const hm_context_desc *desc, hm_context **context);

/* Destroys a context and all its handles. Its devices must still be destroyed with `hm_device_destroy`, which
   is the only call that they accept afterwards. */
HM_API hm_status hm_context_destroy(hm_context *context);

/* Gets a blob's bytes. They are followed by a zero byte, so text can be used as a C string, and they stay
   valid until the blob is destroyed. `size` may be NULL. */
HM_API hm_status hm_blob_get(hm_context *context, hm_blob blob, const char **data, size_t *size);

/* Frees a blob's bytes. */
HM_API hm_status hm_blob_destroy(hm_context *context, hm_blob blob);

/* ---- Diagnostics ------------------------------------------------------------------------------------- */

/* One problem in a file. The strings stay valid until the report is destroyed. */
typedef struct hm_diagnostic {
    size_t struct_size;
    const char *code; /* a stable identifier, such as "unknown-parameter" */
    const char *message;
    const char *file;
    const char *pointer;     /* a JSON Pointer to the value; NULL outside a JSON document */
    const char *hint;        /* how to fix the problem; may be NULL */
    const char *source_line; /* the text of the line; may be NULL */
    const char *replacement; /* the corrected string for the value, if there is only one; otherwise NULL */
    uint32_t line;           /* starts at 1; 0 means the whole file */
    uint32_t column;         /* starts at 1 and counts characters; 0 means the whole line */
    hm_severity severity;
    uint32_t reserved;
} hm_diagnostic;

/* Creates an empty report. Put it in the descriptor of a call that reads files, and the call adds every
   problem that it finds. A problem that the report already has is not added again. */
HM_API hm_status hm_report_create(hm_context *context, hm_report *report);

/* Gets the number of diagnostics in a report. */
HM_API hm_status hm_report_count(hm_context *context, hm_report report, size_t *count);

/* Gets one diagnostic. Set `diagnostic->struct_size` first. */
HM_API hm_status hm_report_get(hm_context *context, hm_report report, size_t index,
                               hm_diagnostic *diagnostic);

/* Destroys a report, and the strings of its diagnostics. */
HM_API hm_status hm_report_destroy(hm_context *context, hm_report report);

/* Lists every diagnostic code, as a JSON array of objects with "code", "severity", "meaning" and "fix". */
HM_API hm_status hm_diagnostic_codes(hm_context *context, hm_blob *json);

/* ---- Images ------------------------------------------------------------------------------------------ */

/* The type of one channel of one pixel. Integers represent the range from 0 to 1. */
typedef enum hm_sample_type { HM_SAMPLE_U8 = 0, HM_SAMPLE_U16 = 1, HM_SAMPLE_F32 = 2 } hm_sample_type;

/* A view of tightly packed pixels, top row first, with straight (not premultiplied) alpha. It does not own
   the pixels. An image may have 32,768 pixels a side, and 16,384 x 16,384 in total. */
typedef struct hm_image {
    size_t struct_size;
    void *pixels;
    uint32_t width;
    uint32_t height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; the default is 4 */
    hm_sample_type type;
} hm_image;

/* Decodes a PNG, JPEG, TGA, BMP, HDR, EXR, DDS or KTX2 file at its own bit depth. Integer images keep their
   channels, and float images become RGBA. Set `image->struct_size` first. The pixels stay valid until the
   `storage` blob is destroyed. */
HM_API hm_status hm_image_load(hm_context *context, const char *path, hm_image *image, hm_blob *storage);

/* Decodes an image file that is in memory. Otherwise it works like `hm_image_load`. */
HM_API hm_status hm_image_decode(hm_context *context, const void *file, size_t size, hm_image *image,
                                 hm_blob *storage);

/* The meaning of an image's texels, which decides how they are averaged. */
typedef enum hm_image_role {
    HM_IMAGE_ROLE_DATA = 0,
    HM_IMAGE_ROLE_COLOR = 1, /* integer samples are sRGB, and are averaged in linear light */
    HM_IMAGE_ROLE_NORMAL = 2 /* averages are renormalised; a blue of 0 is reconstructed from red and green */
} hm_image_role;

/* The options of `hm_image_shrink`. */
typedef struct hm_shrink_desc {
    size_t struct_size;
    const hm_image *source;
    uint32_t width;      /* at most the source's width, which is the default */
    uint32_t height;     /* at most the source's height, which is the default */
    hm_sample_type type; /* the result's sample type; integers are clamped to the range from 0 to 1 */
    hm_image_role role;
    uint32_t alpha_is_coverage; /* if not 0, texels are weighted by alpha, so hidden colour does not bleed */
    uint32_t reserved;
} hm_shrink_desc;

/* Downscales an image to RGBA, with the box filter that devices use for mipmaps. To build a mip chain, halve
   the result repeatedly. The pixels stay valid until the `storage` blob is destroyed. */
HM_API hm_status hm_image_shrink(hm_context *context, const hm_shrink_desc *desc, hm_image *image,
                                 hm_blob *storage);

/* Encodes an image as a file in memory: PNG for integer samples, and EXR for floats. */
HM_API hm_status hm_image_encode(hm_context *context, const hm_image *image, hm_blob *file);

/* Encodes an image as `hm_image_encode` does, and writes it to a file. An existing file is replaced
   atomically. The path must end in .png for integer samples, and in .exr for floats. */
HM_API hm_status hm_image_save(hm_context *context, const hm_image *image, const char *path);

/* The source of a texture. Set exactly one of `path`, `image`, `native` and `file`. */
typedef struct hm_texture_desc {
    size_t struct_size;
    const char *path;      /* an image file, which is decoded when it is first drawn */
    const hm_image *image; /* pixels, which are copied */
    /* Optional. Material documents may use this name in place of a path, until the texture's handle is
       destroyed or a later texture takes the same name. */
    const char *name;
    /* The name of an OpenGL texture, for a device in the host's context. It is sampled with its own
       parameters and format, and its first row is the top. The host must keep it alive while it is in use. */
    uint64_t native;
    /* The bytes of an image file, such as one embedded in a GLB, which are copied. Like a file on disk, they
       are decoded and downscaled when they are first drawn, and the result is cached. */
    const void *file;
    size_t file_size;
} hm_texture_desc;

/* Creates a texture. A file is not decoded yet, so a damaged one is reported by the first frame that draws
   it. */
HM_API hm_status hm_texture_create(hm_context *context, const hm_texture_desc *desc, hm_texture *texture);

/* Destroys a texture's handle. Materials and instances that use the texture keep it alive. */
HM_API hm_status hm_texture_destroy(hm_context *context, hm_texture texture);

/* ---- Loading ----------------------------------------------------------------------------------------- */

/* What happens when a material's texture file is missing. */
typedef enum hm_missing_texture {
    HM_MISSING_TEXTURE_ERROR = 0,  /* the load fails */
    HM_MISSING_TEXTURE_MAGENTA = 1 /* a warning; a missing or unreadable texture is drawn in magenta */
} hm_missing_texture;

/* The options for loading a shader, a material or a library. */
typedef struct hm_load_desc {
    size_t struct_size;
    const char *path;
    /* The file's contents, to load from memory. path is then optional: it names the text in diagnostics, and
       relative paths are resolved against its folder. A library cannot be loaded from text. */
    const char *text;
    /* A relative path in a file is looked up in that file's folder first, and then in this one. The default
       is the nearest enclosing folder that contains horsemat.toml, or else the folder of path. */
    const char *root;
    /* #include looks in these folders after the including file's folder, and before the built-in files. */
    const char *const *include_paths;
    hm_report report; /* receives the diagnostics; may be null */
    uint32_t include_path_count;
    hm_missing_texture missing_texture;
    /* If this is not 0, a library also records the lists that hm_library_files returns, and a folder that has
       only other files is not an error. */
    uint32_t lists_files;
    uint32_t reserved;
    /* If this is not null, a file outside the boundary is an error and is not read. Hot reload checks it too.
       Set it for any material that you do not trust. */
    hm_boundary boundary;
} hm_load_desc;

/* Creates a boundary: the set of folders and single files that a load may read. Symbolic links are resolved,
   both in these paths and in each path that is checked against them. Paths that do not exist are ignored.
   Files of the host's virtual file system are always allowed. */
HM_API hm_status hm_boundary_create(hm_context *context, const char *const *paths, size_t count,
                                    hm_boundary *boundary);

/* Destroys a boundary's handle. Materials that were loaded with it keep it for hot reload. */
HM_API hm_status hm_boundary_destroy(hm_context *context, hm_boundary boundary);

/* ---- Shaders ----------------------------------------------------------------------------------------- */

/* Loads a shader. `desc->path` is a built-in name such as "PBR", or the path of a .matershader file. */
HM_API hm_status hm_shader_load(hm_context *context, const hm_load_desc *desc, hm_shader *shader);

/* Destroys a shader's handle. Materials that use the shader keep it alive. */
HM_API hm_status hm_shader_destroy(hm_context *context, hm_shader shader);

/* Gets a hash that is equal for two shaders with the same files and contents. Use it as a key in your own
   caches. */
HM_API hm_status hm_shader_hash(hm_context *context, hm_shader shader, uint64_t *hash);

/* The type of a shader's parameter, as declared in its Properties block. */
typedef enum hm_parameter_type {
    HM_PARAMETER_TYPE_FLOAT = 0,
    HM_PARAMETER_TYPE_INT = 1,
    HM_PARAMETER_TYPE_BOOL = 2, /* 4 bytes */
    HM_PARAMETER_TYPE_VECTOR2 = 3,
    HM_PARAMETER_TYPE_VECTOR3 = 4,
    HM_PARAMETER_TYPE_VECTOR4 = 5,
    HM_PARAMETER_TYPE_COLOR = 6,
    HM_PARAMETER_TYPE_MATRIX = 7,
    HM_PARAMETER_TYPE_TEXTURE_2D = 8,
    HM_PARAMETER_TYPE_TEXTURE_2D_ARRAY = 9,
    HM_PARAMETER_TYPE_TEXTURE_CUBE = 10
} hm_parameter_type;

/* The bits of `hm_parameter.flags`. */
typedef enum hm_parameter_flag {
    HM_PARAMETER_FLAG_TAKES_TEXTURE = 1,
    HM_PARAMETER_FLAG_SRGB = 2,      /* its texture is sRGB colour, unless the material says otherwise */
    HM_PARAMETER_FLAG_NORMAL = 4,    /* its texture is a tangent-space normal map */
    HM_PARAMETER_FLAG_OCCLUSION = 8, /* its texture's factor is a strength, so a factor of 0 gives 1 */
    HM_PARAMETER_FLAG_HDR = 16       /* a colour whose components may exceed 1 */
} hm_parameter_flag;

/* One parameter of a shader. The pointers stay valid until the shader's handle is destroyed. */
typedef struct hm_parameter {
    size_t struct_size;
    const char *name;
    const char *keyword;       /* for a [Map], the keyword that a texture enables; otherwise NULL */
    const void *default_value; /* `size` bytes, laid out as in the uniform block */
    hm_parameter_type type;
    uint32_t offset; /* in bytes, in the material's std140 uniform block */
    uint32_t size;   /* in bytes; 0 for a texture type */
    float min, max;  /* infinite where there is no bound */
    uint32_t flags;  /* a combination of hm_parameter_flag bits */
} hm_parameter;

/* Gets the number of parameters that a shader has. */
HM_API hm_status hm_shader_parameter_count(hm_context *context, hm_shader shader, size_t *count);

/* Gets one parameter, in the order of the Properties block. Set `parameter->struct_size` first. */
HM_API hm_status hm_shader_parameter_get(hm_context *context, hm_shader shader, size_t index,
                                         hm_parameter *parameter);

/* Gets the number of keywords that a shader has, which is at most 64. */
HM_API hm_status hm_shader_keyword_count(hm_context *context, hm_shader shader, size_t *count);

/* Gets the name of one keyword. It stays valid until the shader's handle is destroyed. */
HM_API hm_status hm_shader_keyword_get(hm_context *context, hm_shader shader, size_t index,
                                       const char **name);

/* Selects one variant of a shader: the program for one set of keywords and one blend mode. Every call that
   takes one accepts NULL for the defaults. */
typedef struct hm_variant_desc {
    size_t struct_size;
    const char *const *keywords;
    const char *blend_mode; /* spelt as in a material's "states"; the default is the shader's */
    hm_report report;       /* receives the diagnostics; may be null */
    uint32_t keyword_count;
    uint32_t glsl_version; /* for HM_TARGET_GLSL: 330, or 400 to 460; the default is the lowest that works */
} hm_variant_desc;

/* Describes a shader as JSON: its parameters, keywords, states, stages, vertex inputs and includes, and the
   bindings of the variant's uniform blocks and textures in each graphics API. */
HM_API hm_status hm_shader_reflect(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                                   hm_blob *json);

/* Generates a C header that declares the material's uniform block as a struct, with its default values. */
HM_API hm_status hm_shader_c_header(hm_context *context, hm_shader shader, hm_blob *text);

/* The stages of a shader program. */
typedef enum hm_stage {
    HM_STAGE_VERTEX = 0,
    HM_STAGE_TESS_CONTROL = 1,
    HM_STAGE_TESS_EVAL = 2,
    HM_STAGE_GEOMETRY = 3,
    HM_STAGE_FRAGMENT = 4
} hm_stage;

#define HM_STAGE_COUNT 5

/* The languages that `hm_shader_compile` can produce. */
typedef enum hm_target {
    HM_TARGET_SOURCE = 0, /* the GLSL that horsemat itself passes to OpenGL; it is not checked */
    HM_TARGET_GLSL = 1,
    HM_TARGET_ESSL = 2,  /* GLSL ES 300 */
    HM_TARGET_SPIRV = 3, /* for Vulkan 1.0 */
    HM_TARGET_HLSL = 4,  /* shader model 5.1 and up */
    HM_TARGET_MSL = 5    /* Metal 2.0 */
} hm_target;

/* Compiles a variant to a target language. `stages` is indexed by `hm_stage`, and `stage_count` must be at
   least `HM_STAGE_COUNT`. Each stage that the shader has gets a blob, and the others get null handles. Every
   target except `HM_TARGET_SOURCE` needs libhorsemat_compiler, which is loaded from this library's folder or
   from the system's search path. */
HM_API hm_status hm_shader_compile(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                                   hm_target target, hm_blob *stages, size_t stage_count);

/* Checks that a variant's GLSL compiles and links. It needs libhorsemat_compiler, but no GPU. */
HM_API hm_status hm_shader_check(hm_context *context, hm_shader shader, const hm_variant_desc *variant);

/* Gets a string that changes whenever the same shader might compile to different output. Use it in the keys
   of a build cache. It needs libhorsemat_compiler. */
HM_API hm_status hm_compiler_version(hm_context *context, hm_blob *text);

/* Generates the JSON Schema for materials that use this shader. A null shader gives the schema for all
   materials. */
HM_API hm_status hm_shader_schema(hm_context *context, hm_shader shader, hm_blob *json);

/* ---- Materials --------------------------------------------------------------------------------------- */

/* Loads a material with its parents and its shader, and checks that its texture files exist. The textures are
   decoded when they are first drawn. */
HM_API hm_status hm_material_load(hm_context *context, const hm_load_desc *desc, hm_material *material);

/* Loads new contents into an existing material. Its instances change with it, and keep each override that is
   valid for the new shader. If the load fails, the material is unchanged. */
HM_API hm_status hm_material_replace(hm_context *context, hm_material material, const hm_load_desc *desc);

/* Gets the material's "name". If it has none, this is its file name without ".material.json". */
HM_API hm_status hm_material_name(hm_context *context, hm_material material, hm_blob *text);

/* Gets the absolute paths of the material's parent, grandparent and so on, as a JSON array. */
HM_API hm_status hm_material_ancestors(hm_context *context, hm_material material, hm_blob *json);

/* Gets a new handle to the material's shader. Destroy it with `hm_shader_destroy`. */
HM_API hm_status hm_material_shader(hm_context *context, hm_material material, hm_shader *shader);

/* Destroys a material's handle. Its instances keep the material alive. */
HM_API hm_status hm_material_destroy(hm_context *context, hm_material material);

/* Loads and checks every .material.json file under a folder, or one such file. Files and folders whose names
   start with a dot are skipped. A material with errors is reported and listed, and does not make the call
   fail. A folder with no materials does. */
HM_API hm_status hm_library_load(hm_context *context, const hm_load_desc *desc, hm_library *library);

/* Gets the number of materials in a library, including those with errors. */
HM_API hm_status hm_library_count(hm_context *context, hm_library library, size_t *count);

/* One material of a library. The strings stay valid until the library is destroyed. */
typedef struct hm_library_entry {
    size_t struct_size;
    const char *key; /* the path relative to the library's folder, without ".material.json" */
    const char *path;
    const char *root;   /* the folder where its relative paths are looked up after its own folder */
    const char *name;   /* NULL if the material has errors */
    const char *shader; /* a built-in name or an absolute path; NULL if the material has errors */
} hm_library_entry;

/* Gets one entry of a library. Entries are sorted by key. Set `entry->struct_size` first. */
HM_API hm_status hm_library_get(hm_context *context, hm_library library, size_t index,
                                hm_library_entry *entry);

/* Gets all entries at once, for language bindings in which each call is slow. For each entry, the blob holds
   five zero-terminated strings: the key, path, root, name and shader. A material with errors has an empty
   name and shader. */
HM_API hm_status hm_library_table(hm_context *context, hm_library library, hm_blob *strings);

/* Finds a material by its key, or by a name that only one material has. `material` receives a new handle, and
   `index` the entry's index. Either may be NULL. Asking for the handle of a material that has errors fails
   with those errors. */
HM_API hm_status hm_library_find(hm_context *context, hm_library library, const char *key,
                                 hm_material *material, size_t *index);

/* Lists the files of a library that was loaded with `lists_files`, as a JSON object of two arrays. "others"
   has the relative path of each file that is not a material, sorted. "textures" has the absolute path of each
   texture that a valid material uses, without duplicates. */
HM_API hm_status hm_library_files(hm_context *context, hm_library library, hm_blob *json);

/* Destroys a library. Material handles from `hm_library_find` stay valid. */
HM_API hm_status hm_library_destroy(hm_context *context, hm_library library);

/* ---- Instances --------------------------------------------------------------------------------------- */

/* Creates an instance of a material, with no overrides. */
HM_API hm_status hm_instance_create(hm_context *context, hm_material material, hm_instance *instance);

/* Destroys an instance's handle. Scenes that use the instance keep it alive. */
HM_API hm_status hm_instance_destroy(hm_context *context, hm_instance instance);

/* Sets a Float parameter. Like every setter, it changes only this instance, and the value reaches the GPU
   when the instance is next drawn. A setter that fails with `HM_ERROR_UNKNOWN_PARAMETER`,
   `HM_ERROR_WRONG_TYPE` or `HM_ERROR_OUT_OF_RANGE` changes nothing. If the parameter is a [Map] with a
   texture, the numbers set the factor that multiplies the texture. A factor may be any finite number, and a
   normal map's factor may be set and read as a single number. */
HM_API hm_status hm_instance_set_float(hm_context *context, hm_instance instance, const char *name,
                                       float value);

/* Sets an Int or a Bool parameter. */
HM_API hm_status hm_instance_set_int(hm_context *context, hm_instance instance, const char *name,
                                     int32_t value);

/* Sets a vector, a linear colour (3 or 4 numbers) or a column-major matrix (16 numbers). */
HM_API hm_status hm_instance_set_floats(hm_context *context, hm_instance instance, const char *name,
                                        const float *values, size_t count);

/* Sets a parameter's texture. If the parameter already has one, it keeps its options, such as the factor,
   channel and wrap mode. A null handle removes the texture of a [Map], which then has the shader's default
   constant. A parameter of a texture type has no constant, so there a null handle fails with
   `HM_ERROR_WRONG_TYPE`. */
HM_API hm_status hm_instance_set_texture(hm_context *context, hm_instance instance, const char *name,
                                         hm_texture texture);

/* Sets a Color parameter from sRGB red, green and blue, from 0 to 1. An optional fourth number is alpha,
   which is not converted. */
HM_API hm_status hm_instance_set_srgb(hm_context *context, hm_instance instance, const char *name,
                                      const float *values, size_t count);

/* Get a parameter's current value. That is the instance's override if it has one, then the material's value,
   and then the shader's default. For a [Map] with a texture, they get its factor. `count` follows the same
   rules as in `hm_instance_set_floats`. */
HM_API hm_status hm_instance_get_floats(hm_context *context, hm_instance instance, const char *name,
                                        float *values, size_t count);
HM_API hm_status hm_instance_get_int(hm_context *context, hm_instance instance, const char *name,
                                     int32_t *value);

/* Gets a new handle to a parameter's texture, or a null handle if it has none. Destroy it with
   `hm_texture_destroy`. */
HM_API hm_status hm_instance_get_texture(hm_context *context, hm_instance instance, const char *name,
                                         hm_texture *texture);

/* How a texture is sampled outside the range from 0 to 1, and between its texels. */
typedef enum hm_wrap { HM_WRAP_REPEAT = 0, HM_WRAP_CLAMP = 1, HM_WRAP_MIRROR = 2 } hm_wrap;
typedef enum hm_filter { HM_FILTER_LINEAR = 0, HM_FILTER_NEAREST = 1 } hm_filter;

/* The direction of a normal map's green channel: up for OpenGL, and down for DirectX. */
typedef enum hm_normal_convention {
    HM_NORMAL_CONVENTION_OPENGL = 0,
    HM_NORMAL_CONVENTION_DIRECTX = 1
} hm_normal_convention;

/* The bits of `hm_parameter_setting.given`. There is one for each texture option of a material file. */
typedef enum hm_texture_option {
    HM_TEXTURE_OPTION_FACTOR = 1,
    HM_TEXTURE_OPTION_CHANNEL = 2,
    HM_TEXTURE_OPTION_INVERT = 4,
    HM_TEXTURE_OPTION_CONVENTION = 8,
    HM_TEXTURE_OPTION_UV_SET = 16,
    HM_TEXTURE_OPTION_LAYER = 32,
    HM_TEXTURE_OPTION_SRGB = 64,
    HM_TEXTURE_OPTION_WRAP = 128,
    HM_TEXTURE_OPTION_FILTER = 256,
    HM_TEXTURE_OPTION_ANISOTROPY = 512,
    HM_TEXTURE_OPTION_OFFSET = 1024,
    HM_TEXTURE_OPTION_ROTATION = 2048,
    HM_TEXTURE_OPTION_SCALE = 4096
} hm_texture_option;

/* How one parameter of an instance is set. The fields from `layer_count` on describe its texture, and are
   zero if it has none. */
typedef struct hm_parameter_setting {
    size_t struct_size;
    uint32_t is_set;      /* 0 if it has the shader's default, and not an override or a material's value */
    uint32_t layer_count; /* the number of images: 1, or more for a list */
    uint32_t given; /* the hm_texture_option bits of the explicit options; the others have their defaults */
    float factor[4];
    uint32_t channel; /* 0 to 3 for red to alpha; a colour parameter uses it only if it is given */
    uint32_t invert;
    uint32_t srgb;
    hm_normal_convention convention;
    uint32_t uv_set;
    uint32_t layer;
    float offset[2], rotation, scale[2]; /* as in KHR_texture_transform */
    hm_wrap wrap[2];                     /* for U and for V */
    hm_filter filter;
    uint32_t anisotropy;
} hm_parameter_setting;

/* Gets how a parameter is set, with its texture's options. Set `setting->struct_size` first. */
HM_API hm_status hm_instance_get_setting(hm_context *context, hm_instance instance, const char *name,
                                         hm_parameter_setting *setting);

/* Gets the string that a document would use for one layer of a parameter's texture: the texture's name if it
   has one, and otherwise its absolute path. */
HM_API hm_status hm_instance_get_texture_path(hm_context *context, hm_instance instance, const char *name,
                                              size_t layer, hm_blob *text);

/* The values of "blend_mode" in a material's "states". */
typedef enum hm_blend_mode {
    HM_BLEND_MODE_OPAQUE = 0,
    HM_BLEND_MODE_MASK = 1,
    HM_BLEND_MODE_ALPHA = 2,
    HM_BLEND_MODE_PREMULTIPLIED = 3,
    HM_BLEND_MODE_ADDITIVE = 4,
    HM_BLEND_MODE_MULTIPLY = 5
} hm_blend_mode;

/* The values of "cull_mode": which faces are not drawn. */
typedef enum hm_cull_mode {
    HM_CULL_MODE_BACK = 0,
    HM_CULL_MODE_FRONT = 1,
    HM_CULL_MODE_NONE = 2
} hm_cull_mode;

/* The values of "depth_func": the comparison that the depth test uses. */
typedef enum hm_depth_func {
    HM_DEPTH_FUNC_LESS_EQUAL = 0,
    HM_DEPTH_FUNC_LESS = 1,
    HM_DEPTH_FUNC_EQUAL = 2,
    HM_DEPTH_FUNC_NOT_EQUAL = 3,
    HM_DEPTH_FUNC_GREATER = 4,
    HM_DEPTH_FUNC_GREATER_EQUAL = 5,
    HM_DEPTH_FUNC_ALWAYS = 6,
    HM_DEPTH_FUNC_NEVER = 7
} hm_depth_func;

/* The render queues that have names. Lower queues are drawn first. */
typedef enum hm_render_queue {
    HM_RENDER_QUEUE_BACKGROUND = 1000,
    HM_RENDER_QUEUE_OPAQUE = 2000,
    HM_RENDER_QUEUE_MASK = 2450,
    HM_RENDER_QUEUE_TRANSPARENT = 3000,
    HM_RENDER_QUEUE_OVERLAY = 4000
} hm_render_queue;

/* The bits of `hm_states.given`. */
typedef enum hm_state_flag {
    HM_STATE_FLAG_CULL_MODE = 1,
    HM_STATE_FLAG_DEPTH_TEST = 2,
    HM_STATE_FLAG_DEPTH_WRITE = 4,
    HM_STATE_FLAG_DEPTH_FUNC = 8,
    HM_STATE_FLAG_BLEND_MODE = 16,
    HM_STATE_FLAG_RENDER_QUEUE = 32,
    HM_STATE_FLAG_CAST_SHADOWS = 64,
    HM_STATE_FLAG_RECEIVE_SHADOWS = 128
} hm_state_flag;

/* The render states of an instance. */
typedef struct hm_states {
    size_t struct_size;
    hm_cull_mode cull_mode;
    uint32_t depth_test;
    uint32_t depth_write;
    hm_depth_func depth_func;
    hm_blend_mode blend_mode;
    int32_t render_queue; /* 0 to 5000 */
    uint32_t cast_shadows;
    uint32_t receive_shadows;
    uint32_t
        given; /* the hm_state_flag bits of the states that the material or its ancestors set explicitly */
    uint32_t reserved;
} hm_states;

/* Gets all render states. Each comes from the material if it sets it, then from the shader, and then from the
   blend mode's default. Set `states->struct_size` first. */
HM_API hm_status hm_instance_get_states(hm_context *context, hm_instance instance, hm_states *states);

/* Gets an instance's keywords as bit masks, in which bit i is the shader's keyword i. `enabled` has the
   keywords of the variant that is drawn. `listed` has only those in the material's "keywords", without those
   that its values and textures enable. Either may be NULL. */
HM_API hm_status hm_instance_get_keywords(hm_context *context, hm_instance instance, uint64_t *enabled,
                                          uint64_t *listed);

/* A parameter name that has been looked up in advance. It works with any instance in its context whose shader
   has that parameter, even after a reload. It stays valid as long as the context, and is not destroyed. */
typedef struct hm_parameter_key {
    uint64_t id;
} hm_parameter_key;

/* Gets the key for a parameter name. An unknown name is reported when the key is used. */
HM_API hm_status hm_parameter_lookup(hm_context *context, const char *name, hm_parameter_key *key);

/* Set and get a parameter by its key, which skips the search by name. Otherwise they work like the calls
   without `_at`. */
HM_API hm_status hm_instance_set_floats_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                           const float *values, size_t count);
HM_API hm_status hm_instance_set_int_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                        int32_t value);
HM_API hm_status hm_instance_set_texture_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                            hm_texture texture);
HM_API hm_status hm_instance_get_floats_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                           float *values, size_t count);
HM_API hm_status hm_instance_get_int_at(hm_context *context, hm_instance instance, hm_parameter_key key,
                                        int32_t *value);

/* Sets several parameters at once. `desc->text` is a material document that has only "parameters". If any of
   them is invalid, none is set. */
HM_API hm_status hm_instance_set_json(hm_context *context, hm_instance instance, const hm_load_desc *desc);

/* Removes the override of one parameter. A NULL name removes all overrides. */
HM_API hm_status hm_instance_reset(hm_context *context, hm_instance instance, const char *name);

/* Describes the instance as one material document, with its parents and overrides merged in and its paths
   absolute. */
HM_API hm_status hm_instance_describe(hm_context *context, hm_instance instance, hm_blob *json);

/* Describes the instance's variant as a JSON object. It has every render state, and "keywords", which
   includes the keywords that its textures enable. */
HM_API hm_status hm_instance_variant(hm_context *context, hm_instance instance, hm_blob *json);

/* Writes the instance's uniform block in the std140 layout, at the offsets that `hm_shader_reflect` reports,
   and sets `size` to its size in bytes. Pass a NULL `block` to get only the size. A capacity that is too
   small fails with `HM_ERROR_OUT_OF_RANGE`. */
HM_API hm_status hm_instance_pack(hm_context *context, hm_instance instance, void *block, size_t capacity,
                                  size_t *size);

/* Gets a counter that changes whenever the instance's values or its material change. Call `hm_instance_pack`
   again when it does. */
HM_API hm_status hm_instance_revision(hm_context *context, hm_instance instance, uint64_t *revision);

/* Gets a hash of everything that decides how the instance looks: its values, states and shader, the contents
   of its textures, and this build of the library. Names and paths are not included. If `cache_folder` is not
   NULL, the hashes of large files are cached there. */
HM_API hm_status hm_instance_digest(hm_context *context, hm_instance instance, const char *cache_folder,
                                    uint64_t *digest);

/* Gets a number that changes whenever one of the instance's texture files changes, without reading the files.
   It is 0 if there are none. Use it to check that a digest matches a rendered image: take the stamp, render,
   take the digest, and check that the stamp is still the same. A digest that is taken after a render does not
   read the files again. */
HM_API hm_status hm_instance_file_stamp(hm_context *context, hm_instance instance, uint64_t *stamp);

/* ---- Hot reload -------------------------------------------------------------------------------------- */

/* Starts a thread that polls every material's files: its own file, its parents, its shader, the shader's
   includes and its textures. The default interval, for 0, is 100 ms. The thread reads and checks what has
   changed, and compiles it on headless devices, while other threads keep drawing. */
HM_API hm_status hm_reload_start(hm_context *context, uint32_t milliseconds);

/* Swaps in the materials that have been reloaded. Call it between frames. Handles stay valid, and overrides
   are kept by name. After an edit with errors, the last good version stays, and the errors go to the report,
   or to the log if the report is null. `changed`, which may be NULL, receives the number of materials that
   may now look different. A changed texture appears as soon as it has loaded. */
HM_API hm_status hm_reload_apply(hm_context *context, hm_report report, size_t *changed);

/* Stops the polling thread, and discards reloads that have not been applied. */
HM_API hm_status hm_reload_stop(hm_context *context);

/* ---- Meshes, environments and scenes ----------------------------------------------------------------- */

/* The built-in preview shapes. */
typedef enum hm_shape {
    HM_SHAPE_SPHERE = 0,    /* radius 1; seen from +Z, it shows a texture about once */
    HM_SHAPE_PLANE = 1,     /* -1..1 in X and Y, facing +Z */
    HM_SHAPE_CUBE = 2,      /* -1..1 */
    HM_SHAPE_CYLINDER = 3,  /* radius 1, and -1..1 along Y */
    HM_SHAPE_TORUS = 4,     /* around Y, with an outer radius of 1 */
    HM_SHAPE_SHADERBALL = 5 /* a ball with a groove and a hollow, on a stand; within -1..1 */
} hm_shape;

/* A mesh of counter-clockwise triangles. The arrays are copied. If `positions` is NULL, the mesh is the
   built-in `shape`. */
typedef struct hm_mesh_desc {
    size_t struct_size;
    const float *positions;  /* 3 floats per vertex */
    const float *normals;    /* 3 per vertex; generated if NULL */
    const float *tangents;   /* 4 per vertex, as in glTF; generated to match MikkTSpace if NULL */
    const float *uvs;        /* 2 per vertex; (0, 0) is the top left of an image */
    const float *uvs1;       /* the second UV set; the same as the first if NULL */
    const float *colors;     /* 4 per vertex, linear; white if NULL */
    const uint32_t *indices; /* 3 per triangle; if NULL, every three vertices make a triangle */
    uint32_t vertex_count;
    uint32_t index_count;
    hm_shape shape;
    uint32_t reserved;
} hm_mesh_desc;

/* Creates a mesh. It may have 2^26 vertices, and twice as many triangles. */
HM_API hm_status hm_mesh_create(hm_context *context, const hm_mesh_desc *desc, hm_mesh *mesh);

/* Destroys a mesh's handle. Scenes that use the mesh keep it alive. */
HM_API hm_status hm_mesh_destroy(hm_context *context, hm_mesh mesh);

/* The source of an environment. `path` or `image` is an equirectangular panorama, in which the direction (x,
   y, z) is at u = 0.5 + atan2(z, x) / (2 pi) and v = acos(y) / pi. Integer samples are sRGB. With neither,
   the environment is a uniform sky of `color`. */
typedef struct hm_environment_desc {
    size_t struct_size;
    const char *path;
    const hm_image *image;
    const char *cache_folder; /* caches the prefiltered result between runs; no cache if NULL */
    float color[3];
    uint32_t reserved;
} hm_environment_desc;

/* Creates an environment, and prefilters it on the CPU. */
HM_API hm_status hm_environment_create(hm_context *context, const hm_environment_desc *desc,
                                       hm_environment *environment);

/* Destroys an environment's handle. */
HM_API hm_status hm_environment_destroy(hm_context *context, hm_environment environment);

/* Creates an empty scene. */
HM_API hm_status hm_scene_create(hm_context *context, hm_scene *scene);

/* Adds an item to a scene: a mesh, drawn with an instance. `transform` is a column-major 4 x 4 matrix, or
   NULL for the identity. */
HM_API hm_status hm_scene_add(hm_context *context, hm_scene scene, hm_mesh mesh, hm_instance instance,
                              const float *transform);

/* Sets the transform of one item. Items are numbered from 0, in the order in which they were added. */
HM_API hm_status hm_scene_move(hm_context *context, hm_scene scene, size_t index, const float *transform);

/* Gets the number of items in a scene. */
HM_API hm_status hm_scene_count(hm_context *context, hm_scene scene, size_t *count);

/* Removes all items from a scene. */
HM_API hm_status hm_scene_clear(hm_context *context, hm_scene scene);

/* Creates a new scene that looks the same and needs fewer draw calls. Meshes of up to 4096 vertices that
   share an instance are joined into one. Meshes stay separate if they are blended, or if their shader needs
   each object's own transform. */
HM_API hm_status hm_scene_merge(hm_context *context, hm_scene scene, hm_scene *merged);

/* Destroys a scene. */
HM_API hm_status hm_scene_destroy(hm_context *context, hm_scene scene);

/* ---- Devices ----------------------------------------------------------------------------------------- */

/* The graphics API that a device draws with. */
typedef enum hm_backend {
    /* The first of OpenGL, Direct3D 12 and Vulkan that works. Without a hardware GPU, the CPU backend draws
       what it can, and a driver is opened only when a frame needs one. */
    HM_BACKEND_DEFAULT = 0,
    HM_BACKEND_GL = 1,
    HM_BACKEND_VULKAN = 2, /* needs libhorsemat_compiler; headless only */
    HM_BACKEND_CPU = 3,    /* needs no driver; a frame that it cannot draw is HM_ERROR_UNSUPPORTED */
    HM_BACKEND_D3D12 = 4   /* needs Windows and libhorsemat_compiler; headless only */
} hm_backend;

/* A function pointer of any type, as an OpenGL loader returns it. */
typedef void (*hm_function)(void);

/* The options of a device. */
typedef struct hm_device_desc {
    size_t struct_size;
    /* An "index" from hm_device_list, as a string, or part of a "name". The default is the first adapter that
       works, and hardware is tried before software. */
    const char *adapter;
    /* Set this to a loader such as glfwGetProcAddress to draw in the host's current OpenGL context. That
       context must be version 3.3 or later, and must be current during every call on the device. */
    hm_function (*gl_loader)(const char *name);
    hm_backend backend;
    uint32_t leaves_state; /* if not 0, calls do not restore the host's OpenGL state */
} hm_device_desc;

/* Lists the adapters of every backend, by trying to open each one. The result is a JSON array of objects with
   "index", "backend" and "platform". An adapter that opened also has "name", "version" and "software", and
   one that did not has "error". The CPU backend is last, with the index -1. */
HM_API hm_status hm_device_list(hm_context *context, hm_blob *json);

/* Creates a device. Unless `desc->gl_loader` is set, it is headless, and needs no window or display. `desc`
   may be NULL for the defaults. */
HM_API hm_status hm_device_create(hm_context *context, const hm_device_desc *desc, hm_device **device);

/* Describes the device's adapter as JSON, in the same form as one entry of `hm_device_list`. */
HM_API hm_status hm_device_describe(hm_device *device, hm_blob *json);

/* Frees the device's textures, except those that a frame in progress is using. A texture is loaded again when
   it is next drawn. */
HM_API hm_status hm_device_trim(hm_device *device);

/* Destroys a device. No other call on it may be in progress. */
HM_API hm_status hm_device_destroy(hm_device *device);

/* ---- Rendering --------------------------------------------------------------------------------------- */

/* The maximum number of lights in one frame. */
#define HM_MAX_LIGHTS 64

/* The types of punctual light. */
typedef enum hm_light_type {
    HM_LIGHT_TYPE_DIRECTIONAL = 0,
    HM_LIGHT_TYPE_POINT = 1,
    HM_LIGHT_TYPE_SPOT = 2
} hm_light_type;

/* One light of a frame. Set `struct_size` in each element of an array of lights. */
typedef struct hm_light {
    size_t struct_size;
    hm_light_type type;
    float direction[3]; /* the direction in which the light travels; the default is -Z */
    float color[3];     /* set both this and intensity, since either one at zero gives no light */
    float intensity;    /* the irradiance on a surface that faces the light, before attenuation */
    float position[3];
    float range;           /* the distance at which the light has faded to zero; the default is no limit */
    float attenuation[3];  /* c, l and q in 1 / (c + l d + q d^2); the default is 1 / d^2 */
    float inner_cone;      /* the angle from a spot's axis within which it has full intensity */
    float outer_cone;      /* the angle at which a spot ends; the default is pi / 4, and the maximum pi / 2 */
    uint32_t cast_shadows; /* if not 0, it casts shadows; only for directional and spot lights */
} hm_light;

/* Generates a C header that declares the frame's and the object's uniform blocks as structs. This call and
   the next five are for a host that draws exported shaders with its own renderer. They need no device. */
HM_API hm_status hm_uniform_blocks_c_header(hm_context *context, hm_blob *text);

/* Computes the lookup texture that shaders read as `hm_brdf_table`. It is RGBA floats, with the two split-sum
   terms of GGX in red and green, and sheen in blue. The pixels stay valid until the `storage` blob is
   destroyed. */
HM_API hm_status hm_brdf_table(hm_context *context, hm_image *image, hm_blob *storage);

/* Creates the built-in studio environment, which lights any frame that has no lights and no environment.
   `cache_folder` may be NULL. */
HM_API hm_status hm_environment_create_studio(hm_context *context, const char *cache_folder,
                                              hm_environment *environment);

/* Gets the directional key light that goes with the studio environment. Set `light->struct_size` first. */
HM_API hm_status hm_studio_light(hm_context *context, hm_light *light);

/* Gets the prefiltered texture that shaders read as `hm_environment`. It is RGBA floats, and has one texel
   for a uniform sky. The pixels stay valid until the `storage` blob is destroyed. */
HM_API hm_status hm_environment_get_atlas(hm_context *context, hm_environment environment, hm_image *image,
                                          hm_blob *storage);

/* Renders one face of a cube map from an equirectangular image of RGBA floats. Faces 0 to 5 are +X, -X, +Y,
   -Y, +Z and -Z, and `side` is the face's size in pixels. The pixels stay valid until the `storage` blob is
   destroyed. */
HM_API hm_status hm_image_cube_face(hm_context *context, const hm_image *panorama, uint32_t face,
                                    uint32_t side, hm_image *image, hm_blob *storage);

/* What is drawn behind the scene. */
typedef enum hm_background {
    HM_BACKGROUND_TRANSPARENT = 0,
    HM_BACKGROUND_COLOR = 1, /* background_color; it is composited after tone mapping, so it is exact */
    HM_BACKGROUND_CHECKER = 2,
    HM_BACKGROUND_ENVIRONMENT = 3
} hm_background;

/* The curve that maps linear light to the range of the display. */
typedef enum hm_tone_map {
    HM_TONE_MAP_NEUTRAL = 0, /* Khronos PBR Neutral */
    HM_TONE_MAP_REINHARD = 1,
    HM_TONE_MAP_ACES = 2,
    HM_TONE_MAP_AGX = 3,
    HM_TONE_MAP_NONE = 4
} hm_tone_map;

/* What the image shows: the shaded result, or one input of shading, for debugging. The shaded, diffuse and
   specular views get exposure and tone mapping. Albedo and emissive are encoded as sRGB. The other views are
   data, and are written unchanged. */
typedef enum hm_view {
    HM_VIEW_SHADED = 0,
    HM_VIEW_ALBEDO = 1,
    HM_VIEW_NORMAL = 2, /* the world normal * 0.5 + 0.5 */
    HM_VIEW_ROUGHNESS = 3,
    HM_VIEW_METALLIC = 4,
    HM_VIEW_AO = 5,
    HM_VIEW_EMISSIVE = 6,
    HM_VIEW_UV = 7,
    HM_VIEW_TANGENT = 8, /* the world tangent * 0.5 + 0.5 */
    HM_VIEW_OPACITY = 9,
    HM_VIEW_DIFFUSE = 10, /* the shaded result without its specular reflections */
    HM_VIEW_SPECULAR = 11
} hm_view;

/* The trade between speed and quality. */
typedef enum hm_quality {
    HM_QUALITY_FAST = 0,
    HM_QUALITY_HIGH = 1 /* four shading samples per pixel, and the exact lobe over the environment */
} hm_quality;

/* Which items of a scene may share one instanced draw call. */
typedef enum hm_batching {
    HM_BATCHING_INSTANCES = 0, /* one mesh, with materials that differ only in their numbers */
    HM_BATCHING_ARRAYS = 1, /* also with different textures of one size, which then stay in main memory too */
    HM_BATCHING_NONE = 2
} hm_batching;

/* When textures are loaded. */
typedef enum hm_loading {
    HM_LOADING_LAZY = 0,      /* the first frame that needs a texture waits for it */
    HM_LOADING_EAGER = 1,     /* like lazy, but hm_warm_up also loads the textures */
    HM_LOADING_BACKGROUND = 2 /* a thread loads the textures, and placeholders are drawn until then */
} hm_loading;

/* The camera's projection. */
typedef enum hm_projection {
    HM_PROJECTION_PERSPECTIVE = 0,
    /* With an explicit camera position, the view has the height that the perspective view has at the
       target. */
    HM_PROJECTION_ORTHOGRAPHIC = 1
} hm_projection;

/* The axis that points up in a model. The model is rotated about its origin so that this axis becomes +Y. */
typedef enum hm_up_axis {
    HM_UP_AXIS_Y = 0,
    HM_UP_AXIS_Z = 1, /* the model's front is then -Y */
    HM_UP_AXIS_X = 2
} hm_up_axis;

/* Everything about one frame: what to draw, the camera, the lighting and the output. Only the subject is
   required. */
typedef struct hm_render_desc {
    size_t struct_size;
    /* With no lights and no environment, the built-in studio lights the image. */
    const hm_light *lights;
    hm_environment environment;
    const char *cache_folder; /* caches the studio and downscaled textures between runs; no cache if NULL */
    hm_report report;         /* receives the errors of shaders that do not compile; may be null */
    /* The subject: a scene, or one instance on a mesh, or one instance on a built-in shape. A scene takes
       precedence over an instance, and a mesh over a shape. */
    hm_scene scene;
    hm_instance instance;
    hm_mesh mesh;
    hm_shape shape;
    uint32_t light_count;
    /* If the position and the target are equal, the camera is placed automatically to frame the subject. */
    float camera_position[3];
    float camera_target[3];
    float camera_up[3]; /* the default is +Y */
    float camera_fov;   /* vertical, in radians; the default is pi / 6 */
    hm_background background;
    float background_color[3];
    hm_tone_map tone_map;
    float exposure; /* in stops */
    hm_view view;
    float time; /* in seconds; animated shaders read it */
    hm_quality quality;
    float environment_rotation; /* in radians, counter-clockwise about +Y */
    float environment_exposure; /* in stops; -INFINITY turns the environment off */
    float bloom;                /* the fraction of light that is spread into a glow, from 0 to 1 */
    uint32_t ground;            /* if not 0, an invisible floor under the subject receives its shadow */
    /* Rotates the subject counter-clockwise about +Y, in radians. If it is not 0, a scene is framed so that
       it fits at every angle, which keeps a turntable steady. */
    float turn;
    /* The host's own projection matrix times its view matrix, into OpenGL's clip space. If it is set,
       camera_position must be set too. */
    const float *clip_from_world;
    hm_batching batching;
    hm_loading loading;
    uint32_t linear_output; /* if not 0, the host's framebuffer gets linear light, not tone-mapped sRGB */
    uint32_t reserved;
    /* Two angles for automatic framing, in radians: the azimuth, counter-clockwise about +Y from +Z, and the
       elevation. If NULL, a built-in shape is seen from its default side, a flat model from the front, and
       any other model in a three-quarter view from slightly above. */
    const float *camera_angles;
    hm_projection projection;
    hm_up_axis up_axis; /* applies to a scene or a mesh, but not to a built-in shape */
} hm_render_desc;

/* Counters for one frame. Set `struct_size` before passing it. */
typedef struct hm_render_stats {
    size_t struct_size;
    uint64_t material_bytes_uploaded;
    uint32_t draw_calls; /* calls to the driver, so 0 if the CPU backend drew the frame */
    uint32_t programs_compiled;
    uint32_t programs; /* the variants that the device holds after the frame */
    uint32_t lights;   /* the lights that are in range of the scene */
    uint32_t textures_loaded;
    uint32_t device_objects; /* the buffers, textures, programs and so on that exist after the frame */
    uint64_t bytes_uploaded; /* material data and everything else */
    uint32_t program_binds;
    uint32_t texture_binds;
    uint32_t culled;           /* the objects that were outside the camera's view */
    uint32_t textures_pending; /* the textures that are still loading in the background */
    uint32_t textures;         /* the textures that the device holds after the frame */
    uint32_t reserved;
} hm_render_stats;

/* Renders an anti-aliased image into the caller's RGBA pixels, at up to 8,192 pixels a side. A target of
   `HM_SAMPLE_U8` gets tone-mapped sRGB, and one of `HM_SAMPLE_F32` gets linear light before tone mapping.
   `stats` may be NULL. Threads that share a device decode their textures in parallel. */
HM_API hm_status hm_render(hm_device *device, const hm_render_desc *desc, const hm_image *target,
                           hm_render_stats *stats);

/* Compiles the variants that `hm_render` would need for this frame, so that the first real frame does not
   stall. It loads no textures unless `desc->loading` is `HM_LOADING_EAGER`. `stats` may be NULL. */
HM_API hm_status hm_warm_up(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats);

/* ---- Baking ------------------------------------------------------------------------------------------ */

/* The fields of a shader's `surface` that can be baked. Each has as many floats as it has in GLSL, and stays
   within the range of the PBR parameter of the same name. The detail layer is included, and parallax is not
   applied. */
typedef enum hm_surface_field {
    HM_SURFACE_FIELD_ALBEDO = 0,  /* for an unlit shader, its whole output colour */
    HM_SURFACE_FIELD_OPACITY = 1, /* 1 if the blend mode is opaque */
    HM_SURFACE_FIELD_METALLIC = 2,
    HM_SURFACE_FIELD_ROUGHNESS = 3,
    HM_SURFACE_FIELD_NORMAL = 4, /* a unit vector in tangent space */
    HM_SURFACE_FIELD_AO = 5,
    HM_SURFACE_FIELD_EMISSIVE = 6, /* already multiplied by emissive_strength */
    HM_SURFACE_FIELD_EMISSIVE_STRENGTH = 7,
    HM_SURFACE_FIELD_ALPHA_CUTOFF = 8,
    HM_SURFACE_FIELD_IOR = 9,
    HM_SURFACE_FIELD_SPECULAR = 10,
    HM_SURFACE_FIELD_SPECULAR_COLOR = 11,
    HM_SURFACE_FIELD_CLEARCOAT = 12,
    HM_SURFACE_FIELD_CLEARCOAT_ROUGHNESS = 13,
    HM_SURFACE_FIELD_CLEARCOAT_NORMAL = 14,
    HM_SURFACE_FIELD_SHEEN_COLOR = 15,
    HM_SURFACE_FIELD_SHEEN_ROUGHNESS = 16,
    HM_SURFACE_FIELD_TRANSMISSION = 17,
    HM_SURFACE_FIELD_THICKNESS = 18,
    HM_SURFACE_FIELD_ATTENUATION_COLOR = 19,
    HM_SURFACE_FIELD_ATTENUATION_DISTANCE = 20,
    HM_SURFACE_FIELD_ANISOTROPY = 21,
    HM_SURFACE_FIELD_ANISOTROPY_ROTATION = 22,
    HM_SURFACE_FIELD_ANISOTROPY_DIRECTION = 23, /* already rotated by anisotropy_rotation */
    HM_SURFACE_FIELD_IRIDESCENCE = 24,
    HM_SURFACE_FIELD_IRIDESCENCE_IOR = 25,
    HM_SURFACE_FIELD_IRIDESCENCE_THICKNESS = 26, /* with iridescence_thickness_mix applied */
    HM_SURFACE_FIELD_SUBSURFACE = 27,
    HM_SURFACE_FIELD_SUBSURFACE_COLOR = 28,
    HM_SURFACE_FIELD_SUBSURFACE_RADIUS = 29,
    HM_SURFACE_FIELD_HEIGHT = 30,
    HM_SURFACE_FIELD_HEIGHT_SCALE = 31,
    HM_SURFACE_FIELD_DISPERSION = 32,
    HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION = 33,
    HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION_COLOR = 34
} hm_surface_field;

/* The options for baking, which evaluates a Surface shader over a mesh's first UV set. */
typedef struct hm_bake_desc {
    size_t struct_size;
    const char *cache_folder; /* as in hm_render_desc */
    hm_report report;         /* receives the errors of a shader that does not compile; may be null */
    hm_instance instance;
    hm_mesh mesh;       /* the default is HM_SHAPE_PLANE, whose UVs cover the unit square */
    float uv_origin[2]; /* the UV at the map's top left corner */
    float uv_extent[2]; /* the size of the whole map in UV space; the default is 1 */
    uint32_t samples;   /* samples along each side of a texel, up to 8; the default is 2 */
    float time;         /* in seconds */
    /* The directions toward the viewer and the light. They are in tangent space, so every point is viewed and
       lit in the same way. The default for both is the normal. */
    float view_direction[3];
    float light_direction[3];
    float light_color[3];      /* the default is white */
    uint32_t counts_discarded; /* if not 0, discarded samples are averaged as zeros, and not skipped */
} hm_bake_desc;

/* Bakes surface fields into the caller's RGBA pixels, which must be `HM_SAMPLE_F32` and at most 8,192 a side.
   The fields fill red, green and blue in order, so together they may have up to three floats. Each texel gets
   the mean of its samples, and its alpha is the fraction of samples that were used. A texel with no samples
   takes the colour of the nearest texel that has some. The CPU backend cannot bake. */
HM_API hm_status hm_bake(hm_device *device, const hm_bake_desc *desc, const hm_surface_field *fields,
                         size_t field_count, const hm_image *target);

/* Statistics over all the samples of a map. Set `struct_size` before passing it. */
typedef struct hm_bake_stats {
    size_t struct_size;
    uint64_t
        varying_fields;  /* bit (1 << field) is set for each field that differs anywhere from its reference */
    uint64_t covered;    /* the samples that lie in a triangle */
    uint64_t overlapped; /* the samples that lie in more than one triangle */
    uint64_t discarded;  /* the samples that the shader discarded */
    uint64_t not_finite; /* the samples with a NaN or an infinity, which is baked as 0 */
    float uv_min[2];     /* the bounds of the mesh's UVs */
    float uv_max[2];
} hm_bake_stats;

/* Finds which fields differ from reference values, and so need a map, for the cost of baking one map of this
   size. `reference` has three floats for each of the first `reference_count` fields. The reference of the
   other fields is zero. */
HM_API hm_status hm_bake_find_varying(hm_device *device, const hm_bake_desc *desc, uint32_t width,
                                      uint32_t height, const float *reference, size_t reference_count,
                                      hm_bake_stats *stats);

/* Describes how well an instance's shader can be baked, as a JSON object. "error" is the reason why it cannot
   be baked, or null. "unlit" says whether it is unlit. "dropped" lists the shader's code blocks whose effect
   no map can hold. It needs no device. */
HM_API hm_status hm_bake_describe(hm_context *context, hm_instance instance, hm_blob *json);

/* ---- Drawing in the host's OpenGL context ------------------------------------------------------------ */

/* Sorts the subject's draws, and draws them into the bound framebuffer and viewport, over the existing colour
   and depth. It does not draw bloom, or any background except the environment. The device must have been
   created with a `gl_loader`. `stats` may be NULL. */
HM_API hm_status hm_submit(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats);

/* Begins a frame in which the host issues its own draw calls. `desc` must have `clip_from_world`, and
   supplies the camera's position and the lights. Its subject is ignored, and no shadows are cast. The device
   must have been created with a `gl_loader`. */
HM_API hm_status hm_frame_begin(hm_device *device, const hm_render_desc *desc);

/* Binds an instance for the host's next draw calls: its program, uniform blocks, textures, culling, depth
   test and blending. `transform` is the column-major model matrix, or NULL for the identity. The vertex
   attribute locations are 0 for position, 1 for normal, 2 for tangent, 3 and 4 for the UV sets, and 5 for
   colour. */
HM_API hm_status hm_bind(hm_device *device, hm_instance instance, const float *transform);

/* Ends the frame, and restores the OpenGL state that `hm_frame_begin` found. `stats` may be NULL. */
HM_API hm_status hm_frame_end(hm_device *device, hm_render_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
