/* Implements textures. */
#include "gpu/d3d12/d3d12_device.h"

#include <string.h>

static const DXGI_FORMAT FORMATS[] = {
    [GPU_R8] = DXGI_FORMAT_R8_UNORM,
    [GPU_R16] = DXGI_FORMAT_R16_UNORM,
    [GPU_RGBA8] = DXGI_FORMAT_R8G8B8A8_UNORM,
    [GPU_SRGBA8] = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
    [GPU_RGBA16] = DXGI_FORMAT_R16G16B16A16_UNORM,
    [GPU_RGBA16F] = DXGI_FORMAT_R16G16B16A16_FLOAT,
    [GPU_RGBA32F] = DXGI_FORMAT_R32G32B32A32_FLOAT,
    [GPU_DEPTH] = DXGI_FORMAT_D32_FLOAT,
};

/* Each row has the linear format and then the sRGB format. */
static const DXGI_FORMAT BLOCK_FORMATS[BLOCK_FORMAT_COUNT][2] = {
    [BLOCKS_BC1_OPAQUE] = {DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC1_UNORM_SRGB},
    [BLOCKS_BC1] = {DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC1_UNORM_SRGB},
    [BLOCKS_BC2] = {DXGI_FORMAT_BC2_UNORM, DXGI_FORMAT_BC2_UNORM_SRGB},
    [BLOCKS_BC3] = {DXGI_FORMAT_BC3_UNORM, DXGI_FORMAT_BC3_UNORM_SRGB},
    [BLOCKS_BC4] = {DXGI_FORMAT_BC4_UNORM},
    [BLOCKS_BC5] = {DXGI_FORMAT_BC5_UNORM},
    [BLOCKS_BC7] = {DXGI_FORMAT_BC7_UNORM, DXGI_FORMAT_BC7_UNORM_SRGB},
};

DXGI_FORMAT d3d12_format(gpu_format format) {
    return FORMATS[format];
}

uint32_t d3d12_block_formats(bool srgb) {
    uint32_t formats = ONLY_WHOLE_BLOCKS;
    for (block_format each = 0; each < BLOCK_FORMAT_COUNT; each++)
        if (BLOCK_FORMATS[each][srgb] != DXGI_FORMAT_UNKNOWN)
            formats |= 1u << each;
    return formats;
}

static DXGI_FORMAT sampled_format(const gpu_texture_desc *desc) {
    if (desc->blocks)
        return BLOCK_FORMATS[desc->blocks][desc->format == GPU_SRGBA8];
    return desc->format == GPU_DEPTH ? DXGI_FORMAT_R32_FLOAT : FORMATS[desc->format];
}

static UINT channel_mapping(const gpu_texture_desc *desc) {
    const UINT one = D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1;
    if (desc->format == GPU_R8 || desc->format == GPU_R16 || desc->blocks == BLOCKS_BC4)
        return D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(0, 0, 0, one);
    return D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(0, 1, 2, desc->blocks == BLOCKS_BC1_OPAQUE ? one : 3);
}

D3D12_SHADER_RESOURCE_VIEW_DESC d3d12_describe_view(const gpu_texture_desc *desc) {
    D3D12_SHADER_RESOURCE_VIEW_DESC view = {sampled_format(desc),
                                            .Shader4ComponentMapping = channel_mapping(desc)};
    if (desc->samples > 1) {
        view.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2DMS;
    } else if (desc->kind == GPU_TEXTURE_CUBE) {
        view.ViewDimension = D3D12_SRV_DIMENSION_TEXTURECUBE;
        view.TextureCube.MipLevels = desc->levels;
    } else if (desc->kind == GPU_TEXTURE_ARRAY) {
        view.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2DARRAY;
        view.Texture2DArray = (D3D12_TEX2D_ARRAY_SRV){.MipLevels = desc->levels, .ArraySize = desc->layers};
    } else {
        view.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2D;
        view.Texture2D.MipLevels = desc->levels;
    }
    return view;
}

/* A render target is a committed resource. In a shared heap, it would have to be cleared before any other
   use. */
static hm_status create_target(d3d12_device *device, gpu_texture *texture) {
    const D3D12_HEAP_PROPERTIES heap = {.Type = D3D12_HEAP_TYPE_DEFAULT};
    D3D12_CLEAR_VALUE clear = {.Format = FORMATS[texture->desc.format]};
    texture->resource_desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    texture->resource.state = D3D12_RESOURCE_STATE_RENDER_TARGET;
    if (texture->desc.format == GPU_DEPTH) {
        clear.DepthStencil.Depth = 1;
        texture->resource_desc.Format = DXGI_FORMAT_R32_TYPELESS; /* so that it can be sampled too */
        texture->resource_desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
        texture->resource.state = D3D12_RESOURCE_STATE_DEPTH_WRITE;
    }
    return d3d12_status(ID3D12Device_CreateCommittedResource(device->handle, &heap, D3D12_HEAP_FLAG_NONE,
                                                             &texture->resource_desc, texture->resource.state,
                                                             &clear, &IID_ID3D12Resource,
                                                             (void **)&texture->resource.handle),
                        "create a texture");
}

hm_status d3d12_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out) {
    gpu_texture *texture = explicit_resource_create(gpu, sizeof *texture, d3d12_resource_free);
    if (!(*out = texture))
        return FAIL_MEMORY();
    texture->desc = *desc;
    texture->desc.layers = MAX(desc->layers, 1);
    texture->desc.levels = MAX(desc->levels, 1);
    texture->resource_desc = (D3D12_RESOURCE_DESC){D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                                   .Width = desc->width,
                                                   .Height = desc->height,
                                                   .DepthOrArraySize = (UINT16)texture->desc.layers,
                                                   .MipLevels = (UINT16)texture->desc.levels,
                                                   .Format = sampled_format(desc),
                                                   .SampleDesc.Count = MAX(desc->samples, 1)};
    texture->resource.state = D3D12_RESOURCE_STATE_COPY_DEST;
    hm_status status = desc->is_target
                           ? create_target(d3d12_of(gpu), texture)
                           : d3d12_create_placed(d3d12_of(gpu), &texture->resource_desc, &texture->resource);
    *out = explicit_resource_or_destroy(gpu, texture, status);
    return status;
}

/* Describes a copy between one subresource and a buffer, whose rows are padded to 256 bytes. */
typedef struct copy {
    D3D12_TEXTURE_COPY_LOCATION in_texture, in_buffer;
    UINT rows; /* rows of texels, or of compressed blocks */
    UINT64 row_size, pitch, size;
} copy;

static copy plan_copy(const d3d12_device *device, const gpu_texture *texture, uint32_t subresource) {
    copy copy = {.in_texture = {texture->resource.handle, D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX,
                                .SubresourceIndex = subresource},
                 .in_buffer.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    ID3D12Device_GetCopyableFootprints(device->handle, &texture->resource_desc, subresource, 1, 0,
                                       &copy.in_buffer.PlacedFootprint, &copy.rows, &copy.row_size, NULL);
    copy.pitch = copy.in_buffer.PlacedFootprint.Footprint.RowPitch;
    copy.size = copy.pitch * copy.rows;
    return copy;
}

void d3d12_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels) {
    d3d12_device *device = d3d12_of(gpu);
    copy copy = plan_copy(device, texture, layer * texture->desc.levels + level);
    char *staged = explicit_stage(gpu, copy.size, D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT,
                                  &copy.in_buffer.PlacedFootprint.Offset);
    if (!staged)
        return;
    for (size_t y = 0; y < copy.rows; y++)
        memcpy(staged + y * copy.pitch, (const char *)pixels + y * copy.row_size, copy.row_size);
    copy.in_buffer.pResource = device->ring;
    d3d12_use_texture(device, texture, D3D12_RESOURCE_STATE_COPY_DEST);
    COMMAND(device, CopyTextureRegion, &copy.in_texture, 0, 0, 0, &copy.in_buffer, NULL);
}

static hm_status read_back(d3d12_device *device, gpu_texture *texture, const copy *copy, char *pixels) {
    const D3D12_RANGE nothing_is_written = {0};
    char *bytes;
    d3d12_use_texture(device, texture, D3D12_RESOURCE_STATE_COPY_SOURCE);
    COMMAND(device, CopyTextureRegion, &copy->in_buffer, 0, 0, 0, &copy->in_texture, NULL);
    explicit_flush(&device->base);
    TRY(d3d12_status(ID3D12Resource_Map(copy->in_buffer.pResource, 0, NULL, (void **)&bytes), "map memory"));
    for (size_t y = 0; y < copy->rows; y++)
        memcpy(pixels + y * copy->row_size, bytes + y * copy->pitch, copy->row_size);
    ID3D12Resource_Unmap(copy->in_buffer.pResource, 0, &nothing_is_written);
    return HM_OK;
}

/* The GPU cannot write to the upload ring, so each read creates a readback buffer. */
void d3d12_texture_read(gpu *gpu, gpu_texture *texture, void *pixels) {
    d3d12_device *device = d3d12_of(gpu);
    copy copy = plan_copy(device, texture, 0);
    if (explicit_record_status(gpu, d3d12_create_mappable(device, D3D12_HEAP_TYPE_READBACK, copy.size,
                                                          &copy.in_buffer.pResource)))
        explicit_record_status(gpu, read_back(device, texture, &copy, pixels));
    d3d12_release(copy.in_buffer.pResource);
}
