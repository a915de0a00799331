//! wgpu on Vulkan: bind groups made once, one upload of all uniforms, and a dynamic offset for each pass.
//!
//! It has no graph, so the chain goes back and forth between two textures.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use wgpu::{util::DeviceExt, *};

use super::{Peer, scissor};
use crate::{
    Bench, Result,
    shaders::WGSL,
    workload::{Values, Workload, texel},
};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct Wgpu {
    workload: Workload,
    /// How many passes share a render pass.
    run: usize,
    device: Device,
    queue: Queue,
    pipeline: RenderPipeline,
    /// The picture, the chain's other target, and the texture. Each has the bind group that samples it.
    images: [(TextureView, BindGroup); 3],
    uniforms: Buffer,
    staged: Vec<u8>,
    stride: usize,
}

/// Outside a browser, wgpu's requests are answered at once.
fn answer<T>(request: impl Future<Output = T>) -> Result<T> {
    match pin!(request).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => Ok(answer),
        Poll::Pending => Err("wgpu did not answer at once".into()),
    }
}

fn bindings(device: &Device) -> BindGroupLayout {
    let min_binding_size = BufferSize::new(size_of::<Values>() as u64);
    let sample_type = TextureSampleType::Float { filterable: true };
    let entries = [
        (0, BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size }),
        (1, BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false }),
        (2, BindingType::Sampler(SamplerBindingType::Filtering)),
    ];
    let entries = entries.map(|(binding, ty)| BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::FRAGMENT,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn pipeline(device: &Device, bindings: &BindGroupLayout, workload: Workload) -> RenderPipeline {
    let module =
        &device.create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(WGSL.into()) });
    let layout = PipelineLayoutDescriptor { bind_group_layouts: &[Some(bindings)], ..Default::default() };
    let blend = workload.blends().then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(FragmentState {
            module,
            entry_point: Some(workload.shader()),
            compilation_options: Default::default(),
            targets: &[Some(ColorTargetState { blend, ..FORMAT.into() })],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Wgpu {
    /// Each pass is a render pass of its own, as it is when passes know nothing of each other.
    pub fn new(bench: &mut Bench, workload: Workload) -> Result<Self> {
        let (gpu, instance) = (bench.gpu()?, Instance::new(InstanceDescriptor::new_without_display_handle()));
        let adapters = answer(instance.enumerate_adapters(Backends::VULKAN))?;
        let adapter = adapters.iter().find(|adapter| adapter.get_info().name == gpu.device().name());
        let adapter = adapter.ok_or("wgpu cannot find the device")?;
        let (device, queue) = answer(
            adapter.request_device(&DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }),
        )??;

        let stride = size_of::<Values>().next_multiple_of(device.limits().min_uniform_buffer_offset_alignment as usize);
        let staged = vec![0; stride * workload.passes];
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let uniforms = device.create_buffer_init(&util::BufferInitDescriptor { label: None, contents: &staged, usage });
        let (layout, sampler) = (bindings(&device), device.create_sampler(&Default::default()));
        let images = [workload.size(), workload.size(), [1, 1]].map(|[width, height]| {
            let desc = TextureDescriptor {
                label: None,
                size: Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: FORMAT,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            let texels = texel(0).repeat((width * height) as usize);
            let view = device
                .create_texture_with_data(&queue, &desc, Default::default(), &texels)
                .create_view(&Default::default());
            let block =
                BufferBinding { buffer: &uniforms, offset: 0, size: BufferSize::new(size_of::<Values>() as u64) };
            let entries = [
                (0, BindingResource::Buffer(block)),
                (1, BindingResource::TextureView(&view)),
                (2, BindingResource::Sampler(&sampler)),
            ];
            let entries = entries.map(|(binding, resource)| BindGroupEntry { binding, resource });
            let group =
                device.create_bind_group(&BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
            (view, group)
        });
        let pipeline = pipeline(&device, &layout, workload);
        Ok(Self { workload, run: 1, device, queue, pipeline, images, uniforms, staged, stride })
    }

    /// With the decals put in one render pass by hand.
    pub fn merged(self) -> Self {
        Self { run: if self.workload.blends() { self.workload.passes } else { 1 }, ..self }
    }
}

impl Peer for Wgpu {
    fn submit(&mut self, frame: u32) -> Result<()> {
        let (workload, (view, proj)) = (self.workload, self.workload.camera(frame));
        let (clip, mut encoder) = (proj * view, self.device.create_command_encoder(&Default::default()));
        for first in (0..workload.passes).step_by(self.run) {
            let target = if workload.blends() { 0 } else { (workload.passes - 1 - first) % 2 };
            let source = if workload.blends() || first == 0 { 2 } else { 1 - target };
            let load = if workload.blends() && first > 0 { LoadOp::Load } else { LoadOp::Clear(Color::TRANSPARENT) };
            let ops = Operations { load, store: StoreOp::Store };
            let color = RenderPassColorAttachment {
                view: &self.images[target].0,
                depth_slice: None,
                resolve_target: None,
                ops,
            };
            let mut render = encoder
                .begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
            render.set_pipeline(&self.pipeline);
            for pass in first..first + self.run {
                if workload.blends() {
                    let Some(area) = scissor(&clip, workload.bounds(frame, pass), workload.size()) else { continue };
                    render.set_scissor_rect(area.x, area.y, area.width, area.height);
                }
                let (offset, values) = (pass * self.stride, workload.values(frame, pass));
                self.staged[offset..][..size_of::<Values>()].copy_from_slice(bytemuck::bytes_of(&values));
                render.set_bind_group(0, &self.images[source].1, &[offset as u32]);
                render.draw(0..3, 0..1);
            }
        }
        self.queue.write_buffer(&self.uniforms, 0, &self.staged);
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(self.device.poll(PollType::wait_indefinitely()).map(drop)?)
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        let (picture, usage) = (self.images[0].0.texture(), BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let size = u64::from(4 * picture.width() * picture.height());
        let buffer =
            self.device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(4 * picture.width()), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            TexelCopyBufferInfo { buffer: &buffer, layout },
            picture.size(),
        );
        self.queue.submit([encoder.finish()]);
        // A failure to map shows when the range is asked for.
        buffer.map_async(MapMode::Read, .., drop);
        self.wait()?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}
