/* Declares what the files of the Direct3D 12 backend share.

   Each buffer and texture tracks its resource state. A command transitions a resource to the state that it
   needs before using it. */
#pragma once

#include "core/map.h"
#include "core/os.h"
#include "gpu/memory_pool.h"
#include "gpu/vertex_layout.h"
#include "shader/root_signature.h"

#define COBJMACROS
#include <d3d12.h>
#include <d3dcompiler.h>
#include <dxgi1_6.h>

#define COMMAND(device, name, ...) ID3D12GraphicsCommandList_##name((device)->commands, __VA_ARGS__)

/* Resource heap tier 1 requires buffers and textures to be in separate heaps. */
typedef enum heap_kind { HEAP_BUFFERS, HEAP_TEXTURES, HEAP_KIND_COUNT } heap_kind;

typedef struct d3d12_resource {
    gpu_resource base;
    ID3D12Resource *handle;
    memory_range memory; /* zeroed for a committed resource */
    D3D12_RESOURCE_STATES state;
} d3d12_resource;

struct gpu_buffer {
    d3d12_resource resource;
    /* The command list in which the state was set. A buffer decays to the common state after each list. */
    uint64_t state_list;
    D3D12_GPU_VIRTUAL_ADDRESS address;
    uint32_t size;
};

struct gpu_texture {
    d3d12_resource resource;
    gpu_texture_desc desc;
    D3D12_RESOURCE_DESC resource_desc;
};

struct gpu_sampler {
    gpu_resource base;
    D3D12_SAMPLER_DESC desc;
};

struct gpu_program {
    gpu_resource base;
    root_signature layout;
    ID3D12RootSignature *signature;
    buffer code[HM_STAGE_COUNT];
};

struct gpu_pipeline {
    gpu_resource base;
    ID3D12PipelineState *handle;
    const gpu_program *program;
    uint32_t strides[SLOT_COUNT];
};

/* Allocates shader-visible descriptors, and moves on to the next heap when one is full. */
typedef struct descriptor_pool {
    D3D12_DESCRIPTOR_HEAP_TYPE type;
    uint32_t capacity, stride; /* descriptors in a heap, and bytes in a descriptor */
    ARRAY(ID3D12DescriptorHeap *) heaps;
    size_t current;
    uint32_t used;
    map tables; /* the tables in the current heap, keyed by their contents */
} descriptor_pool;

/* The type of D3D12SerializeRootSignature, which older MinGW headers do not declare. */
typedef HRESULT WINAPI signature_serializer(const D3D12_ROOT_SIGNATURE_DESC *desc,
                                            D3D_ROOT_SIGNATURE_VERSION version, ID3DBlob **out,
                                            ID3DBlob **errors);

typedef struct d3d12_device {
    union {
        gpu base;
        explicit_gpu shared;
    };
    /* Released after the device, because under Wine it keeps the driver loaded. */
    IDXGIAdapter1 *adapter;
    ID3D12Device *handle;
    signature_serializer *serialize;
    pD3DCompile compile;

    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *commands;
    ID3D12Fence *fence;
    HANDLE fence_event;
    uint64_t list_number; /* the number of the command list being recorded, counting from 1 */
    ID3D12Resource *ring;
    memory_pool memory_pools[HEAP_KIND_COUNT];

    descriptor_pool views, samplers;
    bool are_heaps_set;
    /* Each of these heaps has one descriptor, since a command copies the descriptor when it is recorded. */
    ID3D12DescriptorHeap *color_view, *depth_view;
    gpu_buffer *dummy_block; /* bound in place of a uniform block that the program does not read */

    struct {
        ID3D12RootSignature *signature;
        ID3D12PipelineState *pipelines[GPU_DEPTH]; /* by format */
    } mips;
} d3d12_device;

static inline d3d12_device *d3d12_of(gpu *gpu) {
    return (d3d12_device *)gpu;
}

/* Releases any COM object, or NULL. */
static inline void d3d12_release(void *object) {
    if (object)
        IUnknown_Release((IUnknown *)object);
}

/* d3d12_adapters.c */

enum { D3D12_MAX_ADAPTERS = 32 };

typedef struct d3d12_adapters {
    IDXGIAdapter1 *items[D3D12_MAX_ADAPTERS];
    uint32_t count;
} d3d12_adapters;

/* Converts an HRESULT to a status. The message reads "could not" followed by `action`. */
hm_status d3d12_status(HRESULT result, const char *action);

/* Finds a function in a DLL of the system folder. The program's own folder is not searched, since toolkits
   such as Qt ship a 2015 shader compiler that fails on textures passed to functions. */
hm_status d3d12_find_function(const char *library, const char *name, os_function *out);

/* Lists the adapters in the order of d3d12_backend_count. Free the list even if this fails. */
hm_status d3d12_adapters_list(d3d12_adapters *adapters);
void d3d12_adapters_free(d3d12_adapters *adapters);
void d3d12_adapter_describe(IDXGIAdapter1 *adapter, gpu_adapter *out);

/* d3d12_commands.c */

hm_status d3d12_commands_open(d3d12_device *device);
void d3d12_commands_close(d3d12_device *device);
hm_status d3d12_run_commands(gpu *gpu);
void d3d12_wait_idle(gpu *gpu);

/* Records a barrier for one subresource, or for D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES. */
void d3d12_barrier(d3d12_device *device, ID3D12Resource *resource, uint32_t subresource,
                   D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to);

/* These transition a resource to a state, unless it is in that state already. */
void d3d12_use_texture(d3d12_device *device, gpu_texture *texture, D3D12_RESOURCE_STATES state);
void d3d12_use_buffer(d3d12_device *device, gpu_buffer *buffer, D3D12_RESOURCE_STATES state);

/* d3d12_buffers.c */

hm_status d3d12_block_create(gpu *gpu, uint32_t kind, uint64_t size, void **block);
void d3d12_block_free(gpu *gpu, void *block);
hm_status d3d12_resize_ring(gpu *gpu, size_t size, char **bytes);

/* Creates a committed buffer in an upload or a readback heap. */
hm_status d3d12_create_mappable(d3d12_device *device, D3D12_HEAP_TYPE type, uint64_t size,
                                ID3D12Resource **out);

/* Creates a placed resource in a shared heap, with `resource->state` as its initial state. It may lower the
   alignment in the description. */
hm_status d3d12_create_placed(d3d12_device *device, D3D12_RESOURCE_DESC *resource_desc,
                              d3d12_resource *resource);
void d3d12_resource_free(gpu *gpu, void *resource);
hm_status d3d12_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out);
void d3d12_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data);

/* d3d12_textures.c and d3d12_mips.c */

#define D3D12_SAMPLED_STATE \
    (D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE)

/* Returns the render target or depth-stencil format for a gpu_format. */
DXGI_FORMAT d3d12_format(gpu_format format);
uint32_t d3d12_block_formats(bool srgb);
D3D12_SHADER_RESOURCE_VIEW_DESC d3d12_describe_view(const gpu_texture_desc *desc);
hm_status d3d12_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out);
void d3d12_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels);
void d3d12_texture_read(gpu *gpu, gpu_texture *texture, void *pixels);
void d3d12_texture_make_mips(gpu *gpu, gpu_texture *texture);
void d3d12_mips_close(d3d12_device *device);

/* d3d12_descriptors.c */

hm_status d3d12_descriptors_open(d3d12_device *device);
void d3d12_descriptors_close(d3d12_device *device);
void d3d12_descriptors_reset(gpu *gpu);
hm_status d3d12_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out);

/* Reserves descriptors for the tables of one draw, and binds the heaps. If the heaps change, every bind set
   becomes dirty. */
hm_status d3d12_descriptors_reserve(d3d12_device *device);

/* Finds or writes the descriptor table for a bind set's textures or samplers. Tables are cached across
   frames. */
hm_status d3d12_table_for(d3d12_device *device, const root_parameter *table,
                          D3D12_GPU_DESCRIPTOR_HANDLE *out);

/* Writes a descriptor table that holds one mip level of a texture. */
D3D12_GPU_DESCRIPTOR_HANDLE d3d12_table_of_level(d3d12_device *device, const gpu_texture *texture,
                                                 uint32_t level);

/* Returns a render target or depth-stencil view of a mip level. The next view of the same kind overwrites
   it. */
D3D12_CPU_DESCRIPTOR_HANDLE d3d12_target_view(d3d12_device *device, const gpu_texture *texture,
                                              uint32_t level);

/* d3d12_program.c and d3d12_pipeline.c */

/* Compiles the function "main" of an HLSL text. If `desc` is not NULL, errors go to its report, mapped to the
   source lines of the stage. */
hm_status d3d12_compile(const d3d12_device *device, const char *hlsl, hm_stage stage,
                        const gpu_program_desc *desc, buffer *code);
hm_status d3d12_create_signature(const d3d12_device *device, const D3D12_ROOT_SIGNATURE_DESC *desc,
                                 ID3D12RootSignature **out);
hm_status d3d12_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
hm_status d3d12_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program);
hm_status d3d12_create_pipeline_state(const d3d12_device *device, const gpu_pipeline_desc *desc,
                                      ID3D12RootSignature *signature, const buffer code[HM_STAGE_COUNT],
                                      ID3D12PipelineState **out);
hm_status d3d12_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out);

/* d3d12_draw.c */

void d3d12_set_viewport(d3d12_device *device, uint32_t x, uint32_t y, uint32_t width, uint32_t height);
void d3d12_pass_begin(gpu *gpu, const gpu_pass_desc *desc);
void d3d12_set_pipeline(gpu *gpu, gpu_pipeline *pipeline);
void d3d12_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings);
void d3d12_draw(gpu *gpu, const gpu_draw *draw);
void d3d12_pass_end(gpu *gpu);
