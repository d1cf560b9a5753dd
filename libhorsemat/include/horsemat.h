/* horsemat: materials from a JSON file to uniform buffers and pixels.

   Calls        Each returns an hm_status. A failure leaves a message for hm_error_message(). The
                library never aborts, exits or prints.
   Handles      A typed struct around a 64-bit id; zero is null. A stale, foreign or twice-freed
                handle is HM_ERROR_INVALID_HANDLE. Objects keep alive what they use, so handles may
                be destroyed in any order.
   Descriptors  Zero the struct, set struct_size to its sizeof, then set what you need: zero is
                always the default, and `reserved` must stay so. They only ever grow at the end, and are
                not kept after the call.
   Threads      Any thread may make any call, but a device in the host's context belongs to that context's
                thread. Calls on one context take turns, except while they decode or encode images, load a
                library, or check or export shaders.
   Units        Right-handed, +Y up. Colours are linear, angles are radians, matrices go column by
                column, images start at the top row, and text is UTF-8. */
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

#define HM_VERSION_MAJOR 1
#define HM_VERSION_MINOR 0
#define HM_VERSION_PATCH 0

/* ---- Status ------------------------------------------------------------------------------------------ */

typedef enum hm_status {
    HM_OK = 0,
    HM_ERROR_INVALID_ARGUMENT = 1,
    HM_ERROR_INVALID_HANDLE = 2,
    HM_ERROR_OUT_OF_MEMORY = 3,
    HM_ERROR_NOT_FOUND = 4,    /* a file, or a name in a library */
    HM_ERROR_IO = 5,           /* a file could not be read or written */
    HM_ERROR_INVALID_DATA = 6, /* a document, shader or image has errors */
    HM_ERROR_UNSUPPORTED = 7,
    HM_ERROR_LIMIT = 8, /* past a stated limit of size or nesting */
    HM_ERROR_UNKNOWN_PARAMETER = 9,
    HM_ERROR_WRONG_TYPE = 10,
    HM_ERROR_OUT_OF_RANGE = 11,
    HM_ERROR_NO_DEVICE = 12, /* the message lists each attempt */
    HM_ERROR_DEVICE = 13,    /* the driver reported an error */
    HM_ERROR_FORKED = 14     /* this process was forked from one that had used a device */
} hm_status;

/* Returns the version of the library in use, as "major.minor.patch". */
HM_API const char *hm_version(void);

/* Returns the reason why this thread's last failed call failed. Read it before the thread's next call. */
HM_API const char *hm_error_message(void);

/* ---- Roots and handles ------------------------------------------------------------------------------- */

typedef struct hm_context hm_context; /* owns every handle; needs no GPU */
typedef struct hm_device hm_device;   /* draws a context's materials */

/* clang-format off */
typedef struct hm_blob { uint64_t id; } hm_blob;               /* bytes or text that a call made */
typedef struct hm_report { uint64_t id; } hm_report;           /* diagnostics about files */
typedef struct hm_shader { uint64_t id; } hm_shader;           /* a parsed .matershader */
typedef struct hm_texture { uint64_t id; } hm_texture;         /* an image file, or pixels from memory */
typedef struct hm_material { uint64_t id; } hm_material;       /* a definition, shared by its instances */
typedef struct hm_instance { uint64_t id; } hm_instance;       /* overrides on a material; what is drawn */
typedef struct hm_library { uint64_t id; } hm_library;         /* a folder of materials */
typedef struct hm_mesh { uint64_t id; } hm_mesh;
typedef struct hm_environment { uint64_t id; } hm_environment; /* light from all around, prefiltered */
typedef struct hm_scene { uint64_t id; } hm_scene;             /* meshes placed with their instances */
typedef struct hm_boundary { uint64_t id; } hm_boundary;       /* the folders that a load may read */
/* clang-format on */

typedef enum hm_severity { HM_SEVERITY_ERROR = 0, HM_SEVERITY_WARNING = 1, HM_SEVERITY_INFO = 2 } hm_severity;

struct hm_image;

/* Takes the result of a host's decoder: an image, which is copied at once, or else the reason why there is
 * none. */
typedef void (*hm_image_receiver)(void *state, const struct hm_image *image, const char *error);

/* Describes a context. Its callbacks may run on any thread that calls the library, or on the library's own
   threads, and must not call the library. */
typedef struct hm_context_desc {
    size_t struct_size;
    /* Receives messages that are not a call's failure, such as a driver's warning or a texture that was
       replaced by a placeholder. */
    void (*log)(void *user, hm_severity severity, const char *message);
    /* Allocates memory like realloc, with the same alignment, and frees it when size is 0. It serves
       horsemat's own allocations, not those of its dependencies. */
    void *(*reallocate)(void *user, void *memory, size_t size);
    void *user;
    /* These two serve the host's own files, such as those in a pack; give both callbacks or neither. Each
       path is asked for here before it is sought on disk, with its "." and "name/.." steps taken out.
       find_file returns 0 for a file that is not the host's. Otherwise it gives the size and, for reloading
       and the disk cache, may give a version other than 0 that changes with the contents. read_file returns 0
       if it fails. Only folders on disk can be libraries. */
    int (*find_file)(void *user, const char *path, uint64_t *size, uint64_t *version);
    int (*read_file)(void *user, const char *path, void *bytes, size_t size);
    /* Decodes the kinds of image file that the library does not, such as WebP or EXR with DWA. It calls
       receive once, with state, or not at all for a file that it does not know either. The result is shrunk
       and cached like any other. */
    void (*decode_image)(void *user, const void *file, size_t size, hm_image_receiver receive, void *state);
} hm_context_desc;

/* Creates a context. desc may be NULL. */
HM_API hm_status hm_context_create(const hm_context_desc *desc, hm_context **context);

/* Frees the context with all its handles. After that, the only call allowed on its devices is
   hm_device_destroy. */
HM_API hm_status hm_context_destroy(hm_context *context);

/* Gives a blob's bytes. They are followed by a zero byte, and last until the blob is destroyed. size may be
   NULL. */
HM_API hm_status hm_blob_get(hm_context *context, hm_blob blob, const char **data, size_t *size);
HM_API hm_status hm_blob_destroy(hm_context *context, hm_blob blob);

/* ---- Diagnostics ------------------------------------------------------------------------------------- */

/* Describes one problem in a file. Its strings last until the report is destroyed. */
typedef struct hm_diagnostic {
    size_t struct_size;
    const char *code; /* stable and kebab-case, such as "unknown-parameter" */
    const char *message;
    const char *file;
    const char *pointer;     /* a JSON Pointer; NULL outside a JSON document */
    const char *hint;        /* what to do; may be NULL */
    const char *source_line; /* the text of the line; may be NULL */
    const char *replacement; /* the right string for pointer, if there is only one; else NULL */
    uint32_t line;           /* from 1; 0 for the file as a whole */
    uint32_t column;         /* from 1, in characters; 0 for the line as a whole */
    hm_severity severity;
    uint32_t reserved;
} hm_diagnostic;

/* A report collects diagnostics. Calls that read files add every problem they find, once each, to the report
   in their descriptor. */
HM_API hm_status hm_report_create(hm_context *context, hm_report *report);
HM_API hm_status hm_report_count(hm_context *context, hm_report report, size_t *count);
HM_API hm_status hm_report_get(hm_context *context, hm_report report, size_t index,
                               hm_diagnostic *diagnostic);
HM_API hm_status hm_report_destroy(hm_context *context, hm_report report);

/* Gives every code, as a JSON array of {"code", "severity", "meaning", "fix"}. */
HM_API hm_status hm_diagnostic_codes(hm_context *context, hm_blob *json);

/* ---- Images ------------------------------------------------------------------------------------------ */

typedef enum hm_sample_type { HM_SAMPLE_U8 = 0, HM_SAMPLE_U16 = 1, HM_SAMPLE_F32 = 2 } hm_sample_type;

/* Points to tightly packed pixels with straight alpha. It does not own them. */
typedef struct hm_image {
    size_t struct_size;
    void *pixels;
    uint32_t width;
    uint32_t height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; 0 is 4 */
    hm_sample_type type;
} hm_image;

/* Decodes a PNG, JPEG, TGA, BMP, HDR, EXR, DDS or KTX2 file at its own depth, to its own channels or, for
   floats, to RGBA. The pixels belong to *storage. */
HM_API hm_status hm_image_load(hm_context *context, const char *path, hm_image *image, hm_blob *storage);

/* Decodes an image as hm_image_load does, from a file's bytes in memory. */
HM_API hm_status hm_image_decode(hm_context *context, const void *file, size_t size, hm_image *image,
                                 hm_blob *storage);

/* Says what an image's texels stand for, which decides how they are averaged. */
typedef enum hm_image_role {
    HM_IMAGE_ROLE_DATA = 0,
    HM_IMAGE_ROLE_COLOR = 1, /* integer samples are sRGB, and are averaged in linear light */
    HM_IMAGE_ROLE_NORMAL = 2 /* averages are made unit length; a blue of 0 is rebuilt from red and green */
} hm_image_role;

typedef struct hm_shrink_desc {
    size_t struct_size;
    const hm_image *source;
    uint32_t width;      /* at most the source's, which is the default */
    uint32_t height;     /* at most the source's, which is the default */
    hm_sample_type type; /* of the result; integers are clipped to the range from 0 to 1 */
    hm_image_role role;
    uint32_t alpha_is_coverage; /* if not 0, alpha weights each texel, so hidden colour does not bleed */
    uint32_t reserved;
} hm_shrink_desc;

/* Averages an image down to RGBA, with the box filter that makes a device's mips. Halve the result again and
   again for a mip chain. The pixels belong to *storage. */
HM_API hm_status hm_image_shrink(hm_context *context, const hm_shrink_desc *desc, hm_image *image,
                                 hm_blob *storage);

/* Encodes integer samples as PNG, and floats as EXR. */
HM_API hm_status hm_image_encode(hm_context *context, const hm_image *image, hm_blob *file);

/* Encodes an image as hm_image_encode does, and replaces the file atomically. The path must end in .png for
   integer samples, and .exr for floats. */
HM_API hm_status hm_image_save(hm_context *context, const hm_image *image, const char *path);

typedef struct hm_texture_desc {
    size_t struct_size;
    const char *path;      /* a file, which is decoded when first drawn */
    const hm_image *image; /* or pixels, which are copied */
    const char *name;      /* documents may use it as a path, until it is destroyed or taken over */
    /* Or this names an OpenGL texture, for a device in the host's context. It is sampled with its own
       parameters and format, its first row is the top, and it must outlive its use. */
    uint64_t native;
    /* Or these are the bytes of an image file, such as one inside a GLB, which are copied. Like a file on
       disk, they are decoded when first drawn, shrunk as they are decoded, and cached. */
    const void *file;
    size_t file_size;
} hm_texture_desc;

HM_API hm_status hm_texture_create(hm_context *context, const hm_texture_desc *desc, hm_texture *texture);
HM_API hm_status hm_texture_destroy(hm_context *context, hm_texture texture);

/* ---- Loading ----------------------------------------------------------------------------------------- */

typedef enum hm_missing_texture {
    HM_MISSING_TEXTURE_ERROR = 0,
    HM_MISSING_TEXTURE_MAGENTA = 1 /* a warning; what is absent or unreadable is drawn in magenta */
} hm_missing_texture;

/* Says what to load: a shader, a material or a library. */
typedef struct hm_load_desc {
    size_t struct_size;
    const char *path;
    /* This is the file's contents, if they are not to be read from path. path then only names them and
       anchors their relative paths, and may be NULL. A library cannot be loaded from text. */
    const char *text;
    /* Paths are tried in this folder after the folder of the file that wrote them. The default is the nearest
       folder above that holds horsemat.toml, else the folder of path. */
    const char *root;
    /* #include looks in these folders after the including file's folder, and before the built-in files. */
    const char *const *include_paths;
    hm_report report;
    uint32_t include_path_count;
    hm_missing_texture missing_texture;
    /* If this is not 0, a library also records the lists that hm_library_files gives, and its folder need not
       hold any material. */
    uint32_t lists_files;
    uint32_t reserved;
    /* If this is not null, a file that lies outside it is an error and is not read, at a reload too. Give one
       for any material that you did not write. */
    hm_boundary boundary;
} hm_load_desc;

/* Creates a boundary around some folders or single files. Links are resolved, in these paths now and in each
   file's before it is judged. The host's own files are always inside. */
HM_API hm_status hm_boundary_create(hm_context *context, const char *const *paths, size_t count,
                                    hm_boundary *boundary);
HM_API hm_status hm_boundary_destroy(hm_context *context, hm_boundary boundary);

/* ---- Shaders ----------------------------------------------------------------------------------------- */

/* Loads a shader. desc->path is a built-in name such as "PBR", or a .matershader file. */
HM_API hm_status hm_shader_load(hm_context *context, const hm_load_desc *desc, hm_shader *shader);
HM_API hm_status hm_shader_destroy(hm_context *context, hm_shader shader);

/* Gives a number that is equal for two shaders with the same files and contents, as a key for a host's
 * caches.
 */
HM_API hm_status hm_shader_identity(hm_context *context, hm_shader shader, uint64_t *identity);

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

/* Lists the bits of hm_parameter.flags. */
typedef enum hm_parameter_flag {
    HM_PARAMETER_FLAG_TAKES_TEXTURE = 1,
    HM_PARAMETER_FLAG_SRGB = 2,      /* its texture is colour, unless the material says otherwise */
    HM_PARAMETER_FLAG_NORMAL = 4,    /* its texture is a tangent-space normal map */
    HM_PARAMETER_FLAG_OCCLUSION = 8, /* its texture's factor fades toward 1, not 0 */
    HM_PARAMETER_FLAG_HDR = 16       /* a colour that may be brighter than 1 */
} hm_parameter_flag;

/* Describes one parameter of a shader. Its pointers last until the shader's handle is destroyed. */
typedef struct hm_parameter {
    size_t struct_size;
    const char *name;
    const char *keyword;       /* for a [Map], the keyword that a texture turns on; else NULL */
    const void *default_value; /* `size` bytes, as they stand in the block */
    hm_parameter_type type;
    uint32_t offset; /* in the material's std140 block */
    uint32_t size;   /* 0 for a texture */
    float min, max;  /* infinite where there is no bound */
    uint32_t flags;
} hm_parameter;

/* These list a shader's parameters, in the order of its Properties block. */
HM_API hm_status hm_shader_parameter_count(hm_context *context, hm_shader shader, size_t *count);
HM_API hm_status hm_shader_parameter_get(hm_context *context, hm_shader shader, size_t index,
                                         hm_parameter *parameter);

/* These list a shader's keywords, of which there are at most 64. A name lasts until the shader's handle is
   destroyed. */
HM_API hm_status hm_shader_keyword_count(hm_context *context, hm_shader shader, size_t *count);
HM_API hm_status hm_shader_keyword_get(hm_context *context, hm_shader shader, size_t index,
                                       const char **name);

/* Describes one program of a shader. */
typedef struct hm_variant_desc {
    size_t struct_size;
    const char *const *keywords;
    const char *blend_mode; /* as in a material's "states"; the default is the shader's */
    hm_report report;
    uint32_t keyword_count;
    uint32_t glsl_version; /* for HM_TARGET_GLSL; the default is the lowest that works, from 330 */
} hm_variant_desc;

/* Describes a shader as JSON: the parameters, keywords, states, stages, vertex inputs and includes, and where
   the variant's blocks and textures bind in each API. variant may be NULL, here and below. */
HM_API hm_status hm_shader_reflect(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                                   hm_blob *json);

/* Gives a header with the material's uniform block as a C struct, and its defaults. */
HM_API hm_status hm_shader_c_header(hm_context *context, hm_shader shader, hm_blob *text);

typedef enum hm_stage {
    HM_STAGE_VERTEX = 0,
    HM_STAGE_TESS_CONTROL = 1,
    HM_STAGE_TESS_EVAL = 2,
    HM_STAGE_GEOMETRY = 3,
    HM_STAGE_FRAGMENT = 4
} hm_stage;

#define HM_STAGE_COUNT 5

typedef enum hm_target {
    HM_TARGET_SOURCE = 0, /* the GLSL that horsemat itself gives OpenGL, unchecked */
    HM_TARGET_GLSL = 1,
    HM_TARGET_ESSL = 2,  /* GLSL ES 300 */
    HM_TARGET_SPIRV = 3, /* for Vulkan 1.0 */
    HM_TARGET_HLSL = 4,  /* shader model 5.1 and up */
    HM_TARGET_MSL = 5    /* Metal 2.0 */
} hm_target;

/* Fills an array that is indexed by hm_stage: a blob for each stage that the shader has, and null handles for
   the rest. Unless the target is HM_TARGET_SOURCE, this and the next two load libhorsemat_compiler, from
   beside this library or from the system's folders. */
HM_API hm_status hm_shader_compile(hm_context *context, hm_shader shader, const hm_variant_desc *variant,
                                   hm_target target, hm_blob *stages, size_t stage_count);

/* Checks that the variant's GLSL compiles and links, with no GPU. */
HM_API hm_status hm_shader_check(hm_context *context, hm_shader shader, const hm_variant_desc *variant);

/* Gives text that changes whenever the same shader might compile differently. */
HM_API hm_status hm_compiler_version(hm_context *context, hm_blob *text);

/* Gives the JSON Schema of this shader's materials or, for a null shader, of all materials. */
HM_API hm_status hm_shader_schema(hm_context *context, hm_shader shader, hm_blob *json);

/* ---- Materials --------------------------------------------------------------------------------------- */

/* Loads a material with its parents and shader, and checks that its textures exist. */
HM_API hm_status hm_material_load(hm_context *context, const hm_load_desc *desc, hm_material *material);

/* Loads new contents into a material. Its instances follow, and keep each override that the new shader
   would accept. On failure the material stays as it was. */
HM_API hm_status hm_material_replace(hm_context *context, hm_material material, const hm_load_desc *desc);

/* Gives the material's "name" or, if it has none, its file's name without ".material.json". */
HM_API hm_status hm_material_name(hm_context *context, hm_material material, hm_blob *text);

/* Gives the absolute paths of the material's parent, grandparent and so on, as a JSON array. */
HM_API hm_status hm_material_ancestors(hm_context *context, hm_material material, hm_blob *json);

/* Gives a new handle to the material's shader. */
HM_API hm_status hm_material_shader(hm_context *context, hm_material material, hm_shader *shader);
HM_API hm_status hm_material_destroy(hm_context *context, hm_material material);

/* Loads and checks every *.material.json under a folder, or one such file. Materials with errors go
   to the report and do not fail the call; a folder with no materials does. */
HM_API hm_status hm_library_load(hm_context *context, const hm_load_desc *desc, hm_library *library);
HM_API hm_status hm_library_count(hm_context *context, hm_library library, size_t *count);

/* Describes one material of a library. Its strings last until the library is destroyed. */
typedef struct hm_library_entry {
    size_t struct_size;
    const char *key; /* the path under the folder, without ".material.json" */
    const char *path;
    const char *root;   /* the folder where its paths are tried after its own folder */
    const char *name;   /* NULL if the material has errors */
    const char *shader; /* a built-in name or an absolute path; NULL if the material has errors */
} hm_library_entry;

/* Gives one entry of a library. Entries are sorted by key. */
HM_API hm_status hm_library_get(hm_context *context, hm_library library, size_t index,
                                hm_library_entry *entry);

/* Gives every entry at once, for bindings in which a call is slow. The blob holds the key, path, root, name
   and shader of each in turn, as strings that end in a zero byte. A material with errors has an empty name
   and shader. */
HM_API hm_status hm_library_table(hm_context *context, hm_library library, hm_blob *strings);

/* Finds the material with this key or, if it is unique, this name, and gives a new handle to it and its
   index. Either may be NULL. Asking for the handle of a material with errors fails with them. */
HM_API hm_status hm_library_find(hm_context *context, hm_library library, const char *key,
                                 hm_material *material, size_t *index);

/* Gives a JSON object of two arrays, for a library that was loaded with lists_files. "others" has the path
   under the folder of each file that is not a material, sorted. "textures" has the absolute path of each
   texture that a material without errors uses, once each. */
HM_API hm_status hm_library_files(hm_context *context, hm_library library, hm_blob *json);
HM_API hm_status hm_library_destroy(hm_context *context, hm_library library);

/* ---- Instances --------------------------------------------------------------------------------------- */

HM_API hm_status hm_instance_create(hm_context *context, hm_material material, hm_instance *instance);
HM_API hm_status hm_instance_destroy(hm_context *context, hm_instance instance);

/* Each setter overrides a parameter of this instance only, which reaches the GPU when it is next drawn. They
   fail with HM_ERROR_UNKNOWN_PARAMETER, HM_ERROR_WRONG_TYPE or HM_ERROR_OUT_OF_RANGE, and then change
   nothing. For a [Map] with a texture, the numbers are its factor, which is what the getters read. A factor
   may be any finite number, and a normal map's may be set and read as one number. */
HM_API hm_status hm_instance_set_float(hm_context *context, hm_instance instance, const char *name,
                                       float value);

/* Sets an Int or a Bool. */
HM_API hm_status hm_instance_set_int(hm_context *context, hm_instance instance, const char *name,
                                     int32_t value);

/* Sets a vector, a colour (3 or 4 numbers) or a matrix (16). */
HM_API hm_status hm_instance_set_floats(hm_context *context, hm_instance instance, const char *name,
                                        const float *values, size_t count);

/* Sets a parameter's texture. If it has one already, its options (factor, channel, wrap and so on) stay. A
   null texture removes a [Map]'s texture, and leaves the shader's default constant. A parameter of a texture
   type has no constant, so there a null texture is HM_ERROR_WRONG_TYPE. */
HM_API hm_status hm_instance_set_texture(hm_context *context, hm_instance instance, const char *name,
                                         hm_texture texture);

/* Sets a colour whose red, green and blue are given as sRGB, from 0 to 1. */
HM_API hm_status hm_instance_set_srgb(hm_context *context, hm_instance instance, const char *name,
                                      const float *values, size_t count);

/* These read a parameter's current value: the instance's override, else the material's value, else the
   shader's default. For a [Map] with a texture, they read its factor. */
HM_API hm_status hm_instance_get_floats(hm_context *context, hm_instance instance, const char *name,
                                        float *values, size_t count);
HM_API hm_status hm_instance_get_int(hm_context *context, hm_instance instance, const char *name,
                                     int32_t *value);

/* Gives a new handle to a parameter's texture, or a null handle if it has none. */
HM_API hm_status hm_instance_get_texture(hm_context *context, hm_instance instance, const char *name,
                                         hm_texture *texture);

typedef enum hm_wrap { HM_WRAP_REPEAT = 0, HM_WRAP_CLAMP = 1, HM_WRAP_MIRROR = 2 } hm_wrap;
typedef enum hm_filter { HM_FILTER_LINEAR = 0, HM_FILTER_NEAREST = 1 } hm_filter;

/* Says whether a normal map's green points up or down. */
typedef enum hm_convention { HM_CONVENTION_OPENGL = 0, HM_CONVENTION_DIRECTX = 1 } hm_convention;

/* Lists the bits of hm_setting.given, one for each option of a texture in a material file. */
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

/* Says how one parameter is set. The fields from `given` on describe its texture, and are zero if it has
   none. */
typedef struct hm_setting {
    size_t struct_size;
    uint32_t is_set; /* by the instance, its material or an ancestor; if 0, it has the shader's default */
    uint32_t layer_count; /* of its texture */
    uint32_t given;       /* the options that were written out; the others hold their defaults */
    float factor[4];
    uint32_t channel; /* 0 to 3. A colour reads it only if it is given */
    uint32_t invert;
    uint32_t srgb;
    hm_convention convention;
    uint32_t uv_set;
    uint32_t layer;
    float offset[2], rotation, scale[2]; /* as in KHR_texture_transform */
    hm_wrap wrap[2];
    hm_filter filter;
    uint32_t anisotropy;
} hm_setting;

HM_API hm_status hm_instance_get_setting(hm_context *context, hm_instance instance, const char *name,
                                         hm_setting *setting);

/* Gives what a document calls one layer of a parameter's texture: its name if it has one, else its absolute
   path. */
HM_API hm_status hm_instance_get_texture_path(hm_context *context, hm_instance instance, const char *name,
                                              size_t layer, hm_blob *text);

typedef enum hm_blend_mode {
    HM_BLEND_MODE_OPAQUE = 0,
    HM_BLEND_MODE_MASK = 1,
    HM_BLEND_MODE_ALPHA = 2,
    HM_BLEND_MODE_PREMULTIPLIED = 3,
    HM_BLEND_MODE_ADDITIVE = 4,
    HM_BLEND_MODE_MULTIPLY = 5
} hm_blend_mode;

typedef enum hm_cull_mode {
    HM_CULL_MODE_BACK = 0,
    HM_CULL_MODE_FRONT = 1,
    HM_CULL_MODE_NONE = 2
} hm_cull_mode;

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

/* Lists the render queues that have names. Lower queues draw first. */
typedef enum hm_render_queue {
    HM_RENDER_QUEUE_BACKGROUND = 1000,
    HM_RENDER_QUEUE_OPAQUE = 2000,
    HM_RENDER_QUEUE_MASK = 2450,
    HM_RENDER_QUEUE_TRANSPARENT = 3000,
    HM_RENDER_QUEUE_OVERLAY = 4000
} hm_render_queue;

/* Lists the bits of hm_states.given. */
typedef enum hm_state {
    HM_STATE_CULL_MODE = 1,
    HM_STATE_DEPTH_TEST = 2,
    HM_STATE_DEPTH_WRITE = 4,
    HM_STATE_DEPTH_FUNC = 8,
    HM_STATE_BLEND_MODE = 16,
    HM_STATE_RENDER_QUEUE = 32,
    HM_STATE_CAST_SHADOWS = 64,
    HM_STATE_RECEIVE_SHADOWS = 128
} hm_state;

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
    uint32_t given; /* the states that the material and its ancestors write out */
    uint32_t reserved;
} hm_states;

/* Gives every render state: the material's, else the shader's, else the default for the blend mode. */
HM_API hm_status hm_instance_get_states(hm_context *context, hm_instance instance, hm_states *states);

/* Gives an instance's keywords as bit masks, in which bit i stands for the shader's keyword i. `enabled` has
   those of the variant that is drawn, and `listed` only those that the material lists, without the ones that
   its values and textures turn on. Either may be NULL. */
HM_API hm_status hm_instance_get_keywords(hm_context *context, hm_instance instance, uint64_t *enabled,
                                          uint64_t *listed);

/* Stands for a name in the calls below, which then skip the search. It serves any instance of this context
   whose shader has that parameter, even after a reload, and lasts as long as the context. */
typedef struct hm_parameter_key {
    uint64_t id;
} hm_parameter_key;

HM_API hm_status hm_parameter_lookup(hm_context *context, const char *name, hm_parameter_key *key);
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

/* Sets any number of parameters, or none on failure. desc->text is a document that has only "parameters". */
HM_API hm_status hm_instance_set_json(hm_context *context, hm_instance instance, const hm_load_desc *desc);

/* Drops the override of one parameter or, for a NULL name, of all. */
HM_API hm_status hm_instance_reset(hm_context *context, hm_instance instance, const char *name);

/* Gives the instance as one material document: parents and overrides folded in, and paths absolute. */
HM_API hm_status hm_instance_describe(hm_context *context, hm_instance instance, hm_blob *json);

/* Gives the instance's variant as a JSON object of every render state and "keywords", which includes those
   that its textures turn on. */
HM_API hm_status hm_instance_variant(hm_context *context, hm_instance instance, hm_blob *json);

/* Writes the std140 bytes of the instance's uniform block, at the offsets that hm_shader_reflect gives, and
   gives the block's size. With a NULL block it gives only the size; too small a capacity is
   HM_ERROR_OUT_OF_RANGE. */
HM_API hm_status hm_instance_pack(hm_context *context, hm_instance instance, void *block, size_t capacity,
                                  size_t *size);

/* Gives a number that changes whenever the instance's values or its material do, so a host knows when to
   pack. */
HM_API hm_status hm_instance_revision(hm_context *context, hm_instance instance, uint64_t *revision);

/* Gives a hash of everything that decides how the instance looks: its values, states and shader, its
   textures' contents, and this build of the library. Names and paths do not count. cache_folder, which may be
   NULL, remembers the hashes of large files. */
HM_API hm_status hm_instance_digest(hm_context *context, hm_instance instance, const char *cache_folder,
                                    uint64_t *digest);

/* Gives a number that changes whenever one of the instance's texture files does, without reading them, or 0
   if it has none. A digest that is taken after a render need not read the files again, and it describes that
   image if this number is the same before the render and after the digest. */
HM_API hm_status hm_instance_file_stamp(hm_context *context, hm_instance instance, uint64_t *stamp);

/* ---- Hot reload -------------------------------------------------------------------------------------- */

/* Starts a thread that polls the files of every material at this interval (0 means 100 ms): the material's
   own file, its parents, its shader, its includes and its textures. What has changed is read, checked and, on
   devices that horsemat owns, compiled on that thread, while frames go on. */
HM_API hm_status hm_reload_start(hm_context *context, uint32_t milliseconds);

/* Swaps in the materials that have been reloaded; call it between frames. Handles stay valid, and overrides
   are kept by name. A broken edit leaves the last good version, and goes to the report or, if that is null,
   to the log. changed may be NULL, and counts the materials that may now look different. A texture swaps
   itself in once it is loaded. */
HM_API hm_status hm_reload_apply(hm_context *context, hm_report report, size_t *changed);
HM_API hm_status hm_reload_stop(hm_context *context);

/* ---- Meshes, environments and scenes ----------------------------------------------------------------- */

typedef enum hm_shape {
    HM_SHAPE_SPHERE = 0,    /* radius 1; it shows a texture about once toward +Z */
    HM_SHAPE_PLANE = 1,     /* -1..1 in X and Y, facing +Z */
    HM_SHAPE_CUBE = 2,      /* -1..1 */
    HM_SHAPE_CYLINDER = 3,  /* radius 1, and -1..1 along Y */
    HM_SHAPE_TORUS = 4,     /* around Y, with an outer radius of 1 */
    HM_SHAPE_SHADERBALL = 5 /* a ball with a groove and a hollow, on a foot; within -1..1 */
} hm_shape;

/* Describes counter-clockwise triangles from arrays, which are copied; or, with no positions, a shape. */
typedef struct hm_mesh_desc {
    size_t struct_size;
    const float *positions;  /* 3 a vertex */
    const float *normals;    /* 3 a vertex; generated if NULL */
    const float *tangents;   /* 4 a vertex, as in glTF; generated if NULL */
    const float *uvs;        /* 2 a vertex; (0, 0) is an image's top left */
    const float *uvs1;       /* the second set; the first if NULL */
    const float *colors;     /* 4 a vertex; white if NULL */
    const uint32_t *indices; /* 3 a triangle; the vertices in order if NULL */
    uint32_t vertex_count;
    uint32_t index_count;
    hm_shape shape;
    uint32_t reserved;
} hm_mesh_desc;

HM_API hm_status hm_mesh_create(hm_context *context, const hm_mesh_desc *desc, hm_mesh *mesh);
HM_API hm_status hm_mesh_destroy(hm_context *context, hm_mesh mesh);

/* Describes an environment. A file or an image is equirectangular, and its integer samples are sRGB:
   u = 0.5 + atan2(z, x) / 2 pi, v = acos(y) / pi. With neither, it is a uniform sky of the given colour. */
typedef struct hm_environment_desc {
    size_t struct_size;
    const char *path;
    const hm_image *image;
    const char *cache_folder; /* keeps the prefiltered result between runs; none if NULL */
    float color[3];
    uint32_t reserved;
} hm_environment_desc;

HM_API hm_status hm_environment_create(hm_context *context, const hm_environment_desc *desc,
                                       hm_environment *environment);
HM_API hm_status hm_environment_destroy(hm_context *context, hm_environment environment);

HM_API hm_status hm_scene_create(hm_context *context, hm_scene *scene);

/* Adds a mesh with its instance to a scene. transform is 16 numbers, or NULL for the identity. */
HM_API hm_status hm_scene_add(hm_context *context, hm_scene scene, hm_mesh mesh, hm_instance instance,
                              const float *transform);

/* Gives an item a new transform. Items count from 0, in the order they were added. */
HM_API hm_status hm_scene_move(hm_context *context, hm_scene scene, size_t index, const float *transform);
HM_API hm_status hm_scene_count(hm_context *context, hm_scene scene, size_t *count);
HM_API hm_status hm_scene_clear(hm_context *context, hm_scene scene);

/* Makes a new scene that looks the same, in which the meshes of up to 4096 vertices that share an instance
   are joined into one. Meshes that blend, or whose shader needs each object's own transform, stay
   separate. */
HM_API hm_status hm_scene_merge(hm_context *context, hm_scene scene, hm_scene *merged);
HM_API hm_status hm_scene_destroy(hm_context *context, hm_scene scene);

/* ---- Devices ----------------------------------------------------------------------------------------- */

typedef enum hm_backend {
    /* This is the first that works of OpenGL, Direct3D 12 and Vulkan. With no hardware GPU, the CPU backend
       draws what it can, and a driver is opened only for the rest. */
    HM_BACKEND_DEFAULT = 0,
    HM_BACKEND_GL = 1,
    HM_BACKEND_VULKAN = 2, /* needs libhorsemat_compiler, and is only headless */
    HM_BACKEND_CPU = 3,    /* needs no driver; what it cannot draw is HM_ERROR_UNSUPPORTED */
    HM_BACKEND_D3D12 = 4   /* needs Windows and libhorsemat_compiler, and is only headless */
} hm_backend;

typedef void (*hm_function)(void);

typedef struct hm_device_desc {
    size_t struct_size;
    /* This is an "index" from hm_device_list, or part of a "name". The default is the first that works, and
       hardware comes before software. */
    const char *adapter;
    /* With a loader such as glfwGetProcAddress, the device lives in the host's current OpenGL context. That
       must be 3.3 or later, and current for every call on the device. */
    hm_function (*gl_loader)(const char *name);
    hm_backend backend;
    uint32_t leaves_state; /* if not 0, calls do not put the host's OpenGL state back */
} hm_device_desc;

/* Tries to open every adapter of every backend. Gives a JSON array of {"index", "backend", "platform"}, each
   with either "name", "version" and "software", or "error". The CPU backend is last, with the index -1. */
HM_API hm_status hm_device_list(hm_context *context, hm_blob *json);

/* Opens a device with no window or display. desc may be NULL. */
HM_API hm_status hm_device_create(hm_context *context, const hm_device_desc *desc, hm_device **device);

/* Gives the device's entry in hm_device_list. */
HM_API hm_status hm_device_describe(hm_device *device, hm_blob *json);

/* Frees every texture that no frame in progress is using. Each is loaded again if it is drawn again. */
HM_API hm_status hm_device_trim(hm_device *device);

/* Destroys a device. No other call on it may be in progress. */
HM_API hm_status hm_device_destroy(hm_device *device);

/* ---- Rendering --------------------------------------------------------------------------------------- */

#define HM_MAX_LIGHTS 64

typedef enum hm_light_type {
    HM_LIGHT_TYPE_DIRECTIONAL = 0,
    HM_LIGHT_TYPE_POINT = 1,
    HM_LIGHT_TYPE_SPOT = 2
} hm_light_type;

typedef struct hm_light {
    size_t struct_size;
    hm_light_type type;
    float direction[3]; /* the way the light travels; the default is -Z */
    float color[3];     /* this and intensity must both be set: zero is dark */
    float intensity;    /* the irradiance on a surface that faces it, before attenuation */
    float position[3];
    float range;           /* the distance at which it has faded to nothing; the default is no limit */
    float attenuation[3];  /* c, l and q of 1 / (c + l d + q d^2); the default is 1 / d^2 */
    float inner_cone;      /* the angle from a spot's axis, in radians, within which it is at full strength */
    float outer_cone;      /* the angle at which it ends; the default is pi / 4, and the maximum pi / 2 */
    uint32_t cast_shadows; /* for directional and spot lights */
} hm_light;

/* Gives a header with the frame's and the object's uniform blocks as C structs. This call and the five below
   serve a host that draws with exported shaders, and need no device. docs/cooking.md has the layouts. */
HM_API hm_status hm_blocks_c_header(hm_context *context, hm_blob *text);

/* Gives the texture that shaders read as hm_brdf_table: RGBA floats, with the two terms of GGX in red and
   green, and sheen in blue. The pixels belong to *storage, here and below. */
HM_API hm_status hm_brdf_table(hm_context *context, hm_image *image, hm_blob *storage);

/* Creates the studio, which lights a frame that has no lights and no environment. cache_folder may be
   NULL. */
HM_API hm_status hm_environment_create_studio(hm_context *context, const char *cache_folder,
                                              hm_environment *environment);

/* Gives the directional key light that goes with the studio. */
HM_API hm_status hm_studio_light(hm_context *context, hm_light *light);

/* Gives the texture that shaders read as hm_environment: RGBA floats, and one texel for a uniform sky. */
HM_API hm_status hm_environment_get_atlas(hm_context *context, hm_environment environment, hm_image *image,
                                          hm_blob *storage);

/* Makes one face of a cube map from an equirectangular image of RGBA floats. Faces 0 to 5 are +X, -X, +Y, -Y,
   +Z and -Z. */
HM_API hm_status hm_image_cube_face(hm_context *context, const hm_image *panorama, uint32_t face,
                                    uint32_t side, hm_image *image, hm_blob *storage);

typedef enum hm_background {
    HM_BACKGROUND_TRANSPARENT = 0,
    HM_BACKGROUND_COLOR = 1, /* composited under the image after tone mapping, so it comes out exact */
    HM_BACKGROUND_CHECKER = 2,
    HM_BACKGROUND_ENVIRONMENT = 3
} hm_background;

typedef enum hm_tone_map {
    HM_TONE_MAP_NEUTRAL = 0, /* Khronos PBR Neutral */
    HM_TONE_MAP_REINHARD = 1,
    HM_TONE_MAP_ACES = 2,
    HM_TONE_MAP_AGX = 3,
    HM_TONE_MAP_NONE = 4
} hm_tone_map;

/* Chooses what is drawn. Shaded, diffuse and specular are exposed and tone mapped. Albedo and emissive are
   sRGB; the rest are data, written as they are. */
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
    HM_VIEW_DIFFUSE = 10, /* the light from under the surface */
    HM_VIEW_SPECULAR = 11
} hm_view;

typedef enum hm_quality {
    HM_QUALITY_FAST = 0,
    HM_QUALITY_HIGH = 1 /* shades four times a pixel, and integrates the true lobe over the environment */
} hm_quality;

typedef enum hm_batching {
    HM_BATCHING_INSTANCES = 0, /* one draw for a mesh in many materials that differ only in numbers */
    HM_BATCHING_ARRAYS = 1,    /* or in textures of one size, which then stay in main memory too */
    HM_BATCHING_NONE = 2
} hm_batching;

typedef enum hm_loading {
    HM_LOADING_LAZY = 0,      /* a frame waits for the textures that it is the first to need */
    HM_LOADING_EAGER = 1,     /* the same, and hm_warm_up loads them too */
    HM_LOADING_BACKGROUND = 2 /* a thread loads them, and a plain placeholder shows meanwhile */
} hm_loading;

typedef enum hm_projection {
    HM_PROJECTION_PERSPECTIVE = 0,
    /* From a given position, the view is as high as the perspective one is at the target. */
    HM_PROJECTION_ORTHOGRAPHIC = 1
} hm_projection;

/* Names the axis of a model that points up. The model is rotated about its origin to bring that to +Y. */
typedef enum hm_up_axis {
    HM_UP_AXIS_Y = 0,
    HM_UP_AXIS_Z = 1, /* its front is then -Y */
    HM_UP_AXIS_X = 2
} hm_up_axis;

typedef struct hm_render_desc {
    size_t struct_size;
    /* With no lights and no environment, the built-in studio lights the image. */
    const hm_light *lights;
    hm_environment environment;
    const char *cache_folder; /* keeps the studio and shrunk textures between runs; none if NULL */
    hm_report report;         /* receives the errors of shaders that do not compile; may be null */
    /* These say what to draw: a scene, or one instance on a mesh, or one instance on a shape. */
    hm_scene scene;
    hm_instance instance;
    hm_mesh mesh;
    hm_shape shape;
    uint32_t light_count;
    /* While position and target are equal, the camera frames what is drawn. */
    float camera_position[3];
    float camera_target[3];
    float camera_up[3]; /* the default is +Y */
    float camera_fov;   /* vertical, in radians; the default is pi / 6 */
    hm_background background;
    float background_color[3];
    hm_tone_map tone_map;
    float exposure; /* in stops */
    hm_view view;
    float time; /* in seconds, for shaders */
    hm_quality quality;
    float environment_rotation; /* in radians, counter-clockwise about +Y */
    float environment_exposure; /* in stops; -INFINITY turns it off */
    float bloom;                /* the share of light that is spread into a glow, 0 to 1 */
    uint32_t ground;            /* if not 0, an unseen floor under what is drawn catches its shadow */
    float turn; /* of what is drawn, counter-clockwise about +Y. If not 0, a scene is framed for any turn. */
    /* This is the host's own projection times its view, to OpenGL's clip space. camera_position must be set
       with it. */
    const float *clip_from_world;
    hm_batching batching;
    hm_loading loading;
    uint32_t linear_output; /* a host's framebuffer gets linear light, and not tone-mapped sRGB */
    uint32_t reserved;
    /* These are the azimuth and the elevation from which the camera frames what is drawn, in radians:
       counter-clockwise about +Y from +Z, and then upward. If NULL, a shape is seen from its usual side, a
       flat model from its front, and any other from three quarters and a little above. */
    const float *camera_angles;
    hm_projection projection;
    hm_up_axis up_axis; /* of a scene or a mesh; shapes stay as they are */
} hm_render_desc;

/* Describes what one frame did. */
typedef struct hm_render_stats {
    size_t struct_size;
    uint64_t material_bytes_uploaded;
    uint32_t draw_calls; /* to the driver, so 0 if the CPU backend drew */
    uint32_t programs_compiled;
    uint32_t programs; /* variants that the device holds afterwards */
    uint32_t lights;   /* those in range of the scene */
    uint32_t textures_loaded;
    uint32_t device_objects; /* buffers, textures, programs and so on that are alive afterwards */
    uint64_t bytes_uploaded; /* of all kinds */
    uint32_t program_binds;
    uint32_t texture_binds;
    uint32_t culled;           /* objects outside the camera's view */
    uint32_t textures_pending; /* still loading in the background */
    uint32_t textures;         /* that the device holds afterwards */
    uint32_t reserved;
} hm_render_stats;

/* Draws an anti-aliased image into the caller's RGBA pixels: HM_SAMPLE_U8 for tone-mapped sRGB, or
   HM_SAMPLE_F32 for linear light before tone mapping. stats may be NULL. Threads that share a device decode
   their textures in parallel. */
HM_API hm_status hm_render(hm_device *device, const hm_render_desc *desc, const hm_image *target,
                           hm_render_stats *stats);

/* Compiles the variants that hm_render would need for this description, and reads no texture unless its
   loading is eager. */
HM_API hm_status hm_warm_up(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats);

/* ---- Baking ------------------------------------------------------------------------------------------ */

/* Lists what can be baked of `surface`. Each field has as many floats as in GLSL, and is within the range of
   PBR's parameter. The detail layer is folded in, and parallax is not applied. */
typedef enum hm_surface_field {
    HM_SURFACE_FIELD_ALBEDO = 0,  /* for an unlit shader, all that it shows */
    HM_SURFACE_FIELD_OPACITY = 1, /* 1 if the blend mode is opaque */
    HM_SURFACE_FIELD_METALLIC = 2,
    HM_SURFACE_FIELD_ROUGHNESS = 3,
    HM_SURFACE_FIELD_NORMAL = 4, /* a unit vector in tangent space */
    HM_SURFACE_FIELD_AO = 5,
    HM_SURFACE_FIELD_EMISSIVE = 6, /* times emissive_strength */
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
    HM_SURFACE_FIELD_ANISOTROPY_DIRECTION = 23, /* turned by anisotropy_rotation */
    HM_SURFACE_FIELD_IRIDESCENCE = 24,
    HM_SURFACE_FIELD_IRIDESCENCE_IOR = 25,
    HM_SURFACE_FIELD_IRIDESCENCE_THICKNESS = 26, /* after iridescence_thickness_mix */
    HM_SURFACE_FIELD_SUBSURFACE = 27,
    HM_SURFACE_FIELD_SUBSURFACE_COLOR = 28,
    HM_SURFACE_FIELD_SUBSURFACE_RADIUS = 29,
    HM_SURFACE_FIELD_HEIGHT = 30,
    HM_SURFACE_FIELD_HEIGHT_SCALE = 31,
    HM_SURFACE_FIELD_DISPERSION = 32,
    HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION = 33,
    HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION_COLOR = 34
} hm_surface_field;

/* Describes how a Surface shader is evaluated over a mesh's first UV set. */
typedef struct hm_bake_desc {
    size_t struct_size;
    const char *cache_folder; /* as in hm_render_desc */
    hm_report report;         /* receives the errors of a shader that does not compile; may be null */
    hm_instance instance;
    hm_mesh mesh;       /* the default is HM_SHAPE_PLANE, which is the unit square */
    float uv_origin[2]; /* of the map's top left corner */
    float uv_extent[2]; /* of the whole map; the default is 1 */
    uint32_t samples;   /* along each side of a texel, up to 8; the default is 2 */
    float time;         /* in seconds */
    /* These two point away from the surface, in tangent space, so that every point is seen and lit alike. The
       default is along the normal. */
    float view_direction[3];
    float light_direction[3];
    float light_color[3];      /* the default is white */
    uint32_t counts_discarded; /* if not 0, a discarded sample counts as zeros; otherwise it is left out */
} hm_bake_desc;

/* Bakes fields that have up to three floats together into the caller's RGBA pixels, as HM_SAMPLE_F32. A texel
   has the mean of its samples, and in alpha the share of them that counted. One with none is padded from the
   nearest that has some. It needs OpenGL or Vulkan. */
HM_API hm_status hm_bake(hm_device *device, const hm_bake_desc *desc, const hm_surface_field *fields,
                         size_t field_count, const hm_image *target);

/* Describes all the samples of a map. */
typedef struct hm_bake_stats {
    size_t struct_size;
    uint64_t differing;  /* has the bit 1 << field for each field that differs from its reference anywhere */
    uint64_t covered;    /* counts the samples that lie in a triangle */
    uint64_t overlapped; /* those that lie in several */
    uint64_t discarded;
    uint64_t not_finite; /* those with a NaN or an infinity, which is baked as 0 */
    float uv_min[2];     /* of the mesh */
    float uv_max[2];
} hm_bake_stats;

/* Finds which fields need maps, for the cost of baking one. `reference` has three floats for each of the
   first `reference_count` fields, and is zero for the rest. */
HM_API hm_status hm_bake_survey(hm_device *device, const hm_bake_desc *desc, uint32_t width, uint32_t height,
                                const float *reference, size_t reference_count, hm_bake_stats *stats);

/* Gives a JSON object of what baking makes of an instance's shader, and needs no device. It has "error",
   which is null if it can be baked; "unlit"; and "dropped", the names of the blocks that no map can hold. */
HM_API hm_status hm_bake_describe(hm_context *context, hm_instance instance, hm_blob *json);

/* ---- In the host's context --------------------------------------------------------------------------- */

/* Sorts and draws into the framebuffer and viewport that are bound, over their colour and depth. The
   background, unless it is the environment, and bloom are the host's to draw. */
HM_API hm_status hm_submit(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats);

/* Begins a frame for a host that issues its own draw calls. desc gives clip_from_world, the camera's position
   and the lights, and nothing to draw. No shadows are cast. */
HM_API hm_status hm_frame_begin(hm_device *device, const hm_render_desc *desc);

/* Sets the program, uniform blocks, textures, culling, depth test and blending for the host's next draws.
   transform is 16 numbers, or NULL. Vertex attributes are at: 0 position, 1 normal, 2 tangent, 3 and 4 UVs, 5
   colour. */
HM_API hm_status hm_bind(hm_device *device, hm_instance instance, const float *transform);

/* Puts back the state that hm_frame_begin found. stats may be NULL. */
HM_API hm_status hm_frame_end(hm_device *device, hm_render_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
