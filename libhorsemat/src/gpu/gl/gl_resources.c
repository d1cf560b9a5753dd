/* Implements buffers, textures and samplers. */
#include "gpu/gl/gl_device.h"

static const struct {
    GLint internal;
    GLenum layout, type;
} FORMATS[] = {
    [GPU_R8] = {GL_R8, GL_RED, GL_UNSIGNED_BYTE},
    [GPU_R16] = {GL_R16, GL_RED, GL_UNSIGNED_SHORT},
    [GPU_RGBA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    [GPU_SRGBA8] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    [GPU_RGBA16] = {GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT},
    [GPU_RGBA16F] = {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT},
    [GPU_RGBA32F] = {GL_RGBA32F, GL_RGBA, GL_FLOAT},
    [GPU_DEPTH] = {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT},
};

/* Each row has the linear format and then the sRGB format. */
static const GLenum BLOCK_FORMATS[BLOCK_FORMAT_COUNT][2] = {
    [BLOCKS_BC1_OPAQUE] = {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_S3TC_DXT1_EXT},
    [BLOCKS_BC1] = {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT},
    [BLOCKS_BC2] = {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT},
    [BLOCKS_BC3] = {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT},
    [BLOCKS_BC4] = {GL_COMPRESSED_RED_RGTC1},
    [BLOCKS_BC5] = {GL_COMPRESSED_RG_RGTC2},
    [BLOCKS_BC7] = {GL_COMPRESSED_RGBA_BPTC_UNORM_ARB, GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM_ARB},
};

uint32_t gl_block_formats(const GladGLContext *gl, bool srgb) {
    uint32_t formats = srgb ? 0 : 1 << BLOCKS_BC4 | 1 << BLOCKS_BC5;
    if (gl->EXT_texture_compression_s3tc && (!srgb || gl->EXT_texture_sRGB))
        formats |= 1 << BLOCKS_BC1_OPAQUE | 1 << BLOCKS_BC1 | 1 << BLOCKS_BC2 | 1 << BLOCKS_BC3;
    if (gl->ARB_texture_compression_bptc)
        formats |= 1 << BLOCKS_BC7;
    return formats;
}

static GLenum compressed_format(const gpu_texture_desc *desc) {
    return BLOCK_FORMATS[desc->blocks][desc->format == GPU_SRGBA8];
}

static const GLenum TARGETS[] = {GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP};

/* Binds a texture to the first unit in order to edit it. The host never uses that unit while it draws with
   our bindings. */
static void bind_to_edit(gpu *gpu, const gpu_texture *texture) {
    ((gl_device *)gpu)->bound.textures[0][0] = NULL;
    gl_of(gpu)->ActiveTexture(GL_TEXTURE0);
    gl_of(gpu)->BindTexture(texture->target, texture->base.name);
}

void *gl_resource_create(gpu *gpu, gl_kind kind, size_t size) {
    gl_resource *resource = host_alloc(gpu->host, size);
    if (resource) {
        resource->kind = kind;
        gpu->resource_count++;
    }
    return resource;
}

static void delete_name(const GladGLContext *gl, const gl_resource *base) {
    if (base->kind == KIND_BUFFER)
        gl->DeleteBuffers(1, &base->name);
    else if (base->kind == KIND_TEXTURE && !((const gpu_texture *)base)->is_external)
        gl->DeleteTextures(1, &base->name);
    else if (base->kind == KIND_SAMPLER)
        gl->DeleteSamplers(1, &base->name);
    else if (base->kind == KIND_PROGRAM)
        gl->DeleteProgram(base->name);
}

void gl_destroy(gpu *gpu, void *resource) {
    gl_device *device = (gl_device *)gpu;
    if (!resource)
        return;
    device->bound = (struct gl_bound){0};
    if (!device->is_not_current)
        delete_name(&device->gl, resource);
    gpu->resource_count--;
    host_free(gpu->host, resource);
}

/* Checks that the driver could allocate a resource's storage, and destroys the resource if it could not. */
static hm_status check_storage(gpu *gpu, void *resource) {
    GLenum code = gl_of(gpu)->GetError();
    if (code == GL_NO_ERROR)
        return HM_OK;
    gl_destroy(gpu, resource);
    return code == GL_OUT_OF_MEMORY ? FAIL(HM_ERROR_DEVICE, "the device is out of memory")
                                    : FAIL(HM_ERROR_DEVICE, "OpenGL error 0x%X", code);
}

/* Buffers are filled through the copy target, which disturbs no other binding. */
hm_status gl_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out) {
    const GladGLContext *gl = gl_of(gpu);
    if (!(*out = gl_resource_create(gpu, KIND_BUFFER, sizeof **out)))
        return FAIL_MEMORY();
    gl->GenBuffers(1, &(*out)->base.name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, (*out)->base.name);
    gl->BufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, data,
                   use == GPU_UNIFORMS || use == GPU_INSTANCES ? GL_DYNAMIC_DRAW : GL_STATIC_DRAW);
    gpu->counts.bytes_uploaded += data ? size : 0;
    hm_status status = check_storage(gpu, *out);
    *out = status == HM_OK ? *out : NULL;
    return status;
}

void gl_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data) {
    const GladGLContext *gl = gl_of(gpu);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer->base.name);
    gpu->counts.bytes_uploaded += size;
    gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)size, data);
}

static GLsizei side_at(uint32_t side, uint32_t level) {
    return (GLsizei)MAX(side >> level, 1);
}

/* Returns the target for uploading one layer of a 2D or cube texture. */
static GLenum face_target(const gpu_texture *texture, uint32_t layer) {
    return texture->target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer : texture->target;
}

static void allocate_levels(const GladGLContext *gl, const gpu_texture *texture) {
    const gpu_texture_desc *desc = &texture->desc;
    GLint internal = desc->blocks ? (GLint)compressed_format(desc) : FORMATS[desc->format].internal;
    GLenum layout = FORMATS[desc->format].layout, type = FORMATS[desc->format].type;
    gl->TexParameteri(texture->target, GL_TEXTURE_MAX_LEVEL, (GLint)desc->levels - 1);
    if (layout == GL_RED || desc->blocks == BLOCKS_BC4)
        gl->TexParameteriv(texture->target, GL_TEXTURE_SWIZZLE_RGBA,
                           (GLint[]){GL_RED, GL_RED, GL_RED, GL_ONE});
    for (uint32_t level = 0; level < desc->levels; level++) {
        GLsizei width = side_at(desc->width, level), height = side_at(desc->height, level);
        if (desc->kind == GPU_TEXTURE_ARRAY)
            gl->TexImage3D(texture->target, (GLint)level, internal, width, height, (GLsizei)desc->layers, 0,
                           layout, type, NULL);
        else
            for (uint32_t layer = 0; layer < desc->layers; layer++)
                gl->TexImage2D(face_target(texture, layer), (GLint)level, internal, width, height, 0, layout,
                               type, NULL);
    }
}

hm_status gl_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out) {
    const GladGLContext *gl = gl_of(gpu);
    gpu_texture *texture = *out = gl_resource_create(gpu, KIND_TEXTURE, sizeof *texture);
    if (!texture)
        return FAIL_MEMORY();
    texture->desc = *desc;
    texture->desc.layers = MAX(desc->layers, 1);
    texture->desc.levels = MAX(desc->levels, 1);
    texture->target = desc->samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : TARGETS[desc->kind];
    gl->GenTextures(1, &texture->base.name);
    bind_to_edit(gpu, texture);
    if (desc->samples > 1)
        gl->TexImage2DMultisample(texture->target, (GLsizei)desc->samples,
                                  (GLenum)FORMATS[desc->format].internal, (GLsizei)desc->width,
                                  (GLsizei)desc->height, GL_TRUE);
    else
        allocate_levels(gl, texture);
    hm_status status = check_storage(gpu, texture);
    *out = status == HM_OK ? texture : NULL;
    return status;
}

hm_status gl_texture_wrap(gpu *gpu, gpu_texture_kind kind, uint64_t native, gpu_texture **out) {
    if (!gpu->is_hosted || native > UINT32_MAX || !gl_of(gpu)->IsTexture((GLuint)native))
        return FAIL(HM_ERROR_INVALID_ARGUMENT,
                    "a native texture must belong to the OpenGL context that hosts the device");
    if (!(*out = gl_resource_create(gpu, KIND_TEXTURE, sizeof **out)))
        return FAIL_MEMORY();
    (*out)->base.name = (GLuint)native;
    (*out)->target = TARGETS[kind];
    (*out)->is_external = true;
    return HM_OK;
}

static void write_blocks(const GladGLContext *gl, const gpu_texture *texture, uint32_t layer, uint32_t level,
                         const void *blocks) {
    const gpu_texture_desc *desc = &texture->desc;
    GLsizei width = side_at(desc->width, level), height = side_at(desc->height, level);
    GLsizei size = (GLsizei)block_format_size(desc->blocks, (size_t)width, (size_t)height);
    if (desc->kind == GPU_TEXTURE_ARRAY)
        gl->CompressedTexSubImage3D(texture->target, (GLint)level, 0, 0, (GLint)layer, width, height, 1,
                                    compressed_format(desc), size, blocks);
    else
        gl->CompressedTexSubImage2D(face_target(texture, layer), (GLint)level, 0, 0, width, height,
                                    compressed_format(desc), size, blocks);
}

void gl_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels) {
    const GladGLContext *gl = gl_of(gpu);
    const gpu_texture_desc *desc = &texture->desc;
    GLsizei width = side_at(desc->width, level), height = side_at(desc->height, level);
    GLenum layout = FORMATS[desc->format].layout, type = FORMATS[desc->format].type;
    bind_to_edit(gpu, texture);
    if (desc->blocks)
        write_blocks(gl, texture, layer, level, pixels);
    else if (desc->kind == GPU_TEXTURE_ARRAY)
        gl->TexSubImage3D(texture->target, (GLint)level, 0, 0, (GLint)layer, width, height, 1, layout, type,
                          pixels);
    else
        gl->TexSubImage2D(face_target(texture, layer), (GLint)level, 0, 0, width, height, layout, type,
                          pixels);
}

void gl_texture_read(gpu *gpu, gpu_texture *texture, void *pixels) {
    const GladGLContext *gl = gl_of(gpu);
    bind_to_edit(gpu, texture);
    gl->GetTexImage(texture->target, 0, FORMATS[texture->desc.format].layout,
                    FORMATS[texture->desc.format].type, pixels);
}

void gl_texture_make_mips(gpu *gpu, gpu_texture *texture) {
    bind_to_edit(gpu, texture);
    gl_of(gpu)->GenerateMipmap(texture->target);
}

hm_status gl_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out) {
    static const GLint WRAPS[] = {[GPU_WRAP_REPEAT] = GL_REPEAT,
                                  [GPU_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
                                  [GPU_WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    const GladGLContext *gl = gl_of(gpu);
    if (!(*out = gl_resource_create(gpu, KIND_SAMPLER, sizeof **out)))
        return FAIL_MEMORY();
    gl->GenSamplers(1, &(*out)->base.name);
    GLuint name = (*out)->base.name;
    GLint filter = desc->filter == GPU_FILTER_NEAREST ? GL_NEAREST : GL_LINEAR;
    gl->SamplerParameteri(name, GL_TEXTURE_WRAP_S, WRAPS[desc->wrap[0]]);
    gl->SamplerParameteri(name, GL_TEXTURE_WRAP_T, WRAPS[desc->wrap[1]]);
    gl->SamplerParameteri(name, GL_TEXTURE_MAG_FILTER, filter);
    gl->SamplerParameteri(name, GL_TEXTURE_MIN_FILTER, desc->has_mips ? GL_LINEAR_MIPMAP_LINEAR : filter);
    gl->SamplerParameteri(name, GL_TEXTURE_COMPARE_MODE,
                          desc->is_comparison ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE);
    /* Anisotropic filtering is slow and incorrect on Mesa's software drivers. */
    if (desc->anisotropy > 1 && gl->EXT_texture_filter_anisotropic && !gpu->adapter.is_software)
        gl->SamplerParameterf(name, GL_TEXTURE_MAX_ANISOTROPY_EXT, (float)desc->anisotropy);
    return HM_OK;
}
