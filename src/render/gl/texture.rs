use std::ops::Deref;

use glam::UVec2;
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::{Gl, RenderError};

/// The kinds of texture in use. None needs an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One float, wrapping around, filtered where the device can.
    Heights,
    /// Four filtered bytes.
    Colour,
    /// Four 32-bit integers.
    Words,
    /// Two of them.
    WordPair,
    /// One integer byte.
    Byte,
    /// As a screen's depth and stencil buffer has it.
    Depth,
}

impl Format {
    /// Internal format, pixel format and component type.
    fn constants(self) -> [u32; 3] {
        match self {
            Self::Heights => [glow::R32F, glow::RED, glow::FLOAT],
            Self::Colour => [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
            Self::Words => [glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT],
            Self::WordPair => [glow::RG32UI, glow::RG_INTEGER, glow::UNSIGNED_INT],
            Self::Byte => [glow::R8UI, glow::RED_INTEGER, glow::UNSIGNED_BYTE],
            Self::Depth => [glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8],
        }
    }

    fn bytes(self, size: UVec2) -> usize {
        let texel = match self {
            Self::Heights | Self::Colour | Self::Depth => 4,
            Self::Words => 16,
            Self::WordPair => 8,
            Self::Byte => 1,
        };
        texel * size.x as usize * size.y as usize
    }
}

pub struct Texture {
    gl: Gl,
    pub(super) raw: glow::Texture,
    format: Format,
    size: UVec2,
}

impl Texture {
    pub fn new(gl: &Gl, format: Format, size: UVec2) -> Result<Self, RenderError> {
        if size.max_element() > gl.max_texture_size {
            return Err(RenderError::TooLarge { size: size.max_element(), limit: gl.max_texture_size });
        }
        let filtered = format == Format::Colour || format == Format::Heights && gl.float_filtering;
        let filter = if filtered { glow::LINEAR } else { glow::NEAREST };
        let wrap = if format == Format::Heights { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
        unsafe {
            let raw = gl.raw.create_texture().map_err(RenderError::Allocation)?;
            gl.raw.bind_texture(glow::TEXTURE_2D, Some(raw));
            gl.raw.tex_storage_2d(glow::TEXTURE_2D, 1, format.constants()[0], size.x as i32, size.y as i32);
            for (name, value) in [
                (glow::TEXTURE_MIN_FILTER, filter),
                (glow::TEXTURE_MAG_FILTER, filter),
                (glow::TEXTURE_WRAP_S, wrap),
                (glow::TEXTURE_WRAP_T, wrap),
            ] {
                gl.raw.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32);
            }
            Ok(Self { gl: gl.clone(), raw, format, size })
        }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Replaces a rectangle of texels.
    pub fn write<T: bytemuck::Pod>(&self, origin: UVec2, size: UVec2, texels: &[T]) {
        let (gl, bytes) = (&self.gl.raw, bytemuck::cast_slice(texels));
        assert_eq!(bytes.len(), self.format.bytes(size));
        let ([_, format, kind], origin, size) = (self.format.constants(), origin.as_ivec2(), size.as_ivec2());
        unsafe {
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            for name in [glow::UNPACK_ROW_LENGTH, glow::UNPACK_SKIP_ROWS, glow::UNPACK_SKIP_PIXELS] {
                gl.pixel_store_i32(name, 0);
            }
            gl.bind_texture(glow::TEXTURE_2D, Some(self.raw));
            let data = PixelUnpackData::Slice(Some(bytes));
            gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, origin.x, origin.y, size.x, size.y, format, kind, data);
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.gl.raw.delete_texture(self.raw) }
    }
}

/// A texture that can be drawn to.
pub struct Target {
    texture: Texture,
    pub(super) framebuffer: glow::Framebuffer,
}

impl Target {
    pub fn new(gl: &Gl, format: Format, size: UVec2) -> Result<Self, RenderError> {
        let texture = Texture::new(gl, format, size)?;
        unsafe {
            let framebuffer = gl.raw.create_framebuffer().map_err(RenderError::Allocation)?;
            gl.raw.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            gl.raw.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                if format == Format::Depth { glow::DEPTH_STENCIL_ATTACHMENT } else { glow::COLOR_ATTACHMENT0 },
                glow::TEXTURE_2D,
                Some(texture.raw),
                0,
            );
            Ok(Self { texture, framebuffer })
        }
    }

    /// The target in `slot`, made anew unless it has exactly this size.
    pub fn exact<'a>(
        slot: &'a mut Option<Self>,
        gl: &Gl,
        format: Format,
        size: UVec2,
    ) -> Result<&'a Self, RenderError> {
        let kept = slot.take().filter(|target| target.size == size);
        Ok(slot.insert(kept.map_or_else(|| Self::new(gl, format, size), Ok)?))
    }

    /// The target in `slot`, made anew only if it is smaller than `size`, or far larger.
    pub fn roomy<'a>(
        slot: &'a mut Option<Self>,
        gl: &Gl,
        format: Format,
        size: UVec2,
    ) -> Result<&'a Self, RenderError> {
        let wanted = (size + size / 16).min(UVec2::splat(gl.max_texture_size)).max(size);
        let current = slot.as_ref().map(|target| target.size);
        let fits = |current: &UVec2| current.cmpge(size).all() && current.cmple(wanted + wanted / 4).all();
        let size = current.filter(fits).unwrap_or(wanted);
        Self::exact(slot, gl, format, size)
    }

    /// Makes a colour target transparent black, and leaves it bound.
    pub fn clear(&self) {
        let gl = &self.gl.raw;
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            gl.disable(glow::SCISSOR_TEST);
            gl.color_mask(true, true, true, true);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
        }
    }

    /// Fills a depth target from the screen, which must be as large, and leaves the screen bound.
    pub fn copy_screen_depth(&self) {
        let (gl, [width, height]) = (&self.gl.raw, self.size.as_ivec2().to_array());
        unsafe {
            gl.disable(glow::SCISSOR_TEST);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, None);
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.framebuffer));
            let both = glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT;
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, both, glow::NEAREST);
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        }
    }

    /// The pixels of a rectangle, row by row. This waits for the GPU.
    pub fn read(&self, origin: UVec2, size: UVec2) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; self.format.bytes(size) / 4];
        self.read_into(origin, size, PixelPackData::Slice(Some(pixels.as_flattened_mut())));
        pixels
    }

    /// Starts to copy all pixels without waiting for them.
    pub fn start_read(&self) -> Result<Readback, RenderError> {
        let (gl, bytes) = (&self.gl.raw, self.format.bytes(self.size));
        unsafe {
            let buffer = gl.create_buffer().map_err(RenderError::Allocation)?;
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            gl.buffer_data_size(glow::PIXEL_PACK_BUFFER, bytes as i32, glow::STREAM_READ);
            self.read_into(UVec2::ZERO, self.size, PixelPackData::BufferOffset(0));
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            let fence = gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).map_err(RenderError::Allocation)?;
            gl.flush();
            Ok(Readback { gl: self.gl.clone(), buffer, fence, bytes })
        }
    }

    fn read_into(&self, origin: UVec2, size: UVec2, data: PixelPackData) {
        let (gl, [_, format, kind]) = (&self.gl.raw, self.format.constants());
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer));
            gl.read_pixels(origin.x as i32, origin.y as i32, size.x as i32, size.y as i32, format, kind, data);
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        }
    }
}

impl Deref for Target {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        &self.texture
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        unsafe { self.gl.raw.delete_framebuffer(self.framebuffer) }
    }
}

/// Pixels on their way from the GPU.
pub struct Readback {
    gl: Gl,
    buffer: glow::Buffer,
    fence: glow::Fence,
    bytes: usize,
}

impl Readback {
    /// The pixels as little-endian words, if they have arrived. This never waits.
    pub fn poll(&self) -> Option<Vec<u32>> {
        let gl = &self.gl.raw;
        unsafe {
            if gl.client_wait_sync(self.fence, 0, 0) == glow::TIMEOUT_EXPIRED {
                return None;
            }
            let mut words = vec![0; self.bytes / 4];
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(self.buffer));
            #[cfg(target_arch = "wasm32")]
            gl.get_buffer_sub_data(glow::PIXEL_PACK_BUFFER, 0, bytemuck::cast_slice_mut(&mut words));
            #[cfg(not(target_arch = "wasm32"))]
            if let Some(mapped) = std::ptr::NonNull::new(gl.map_buffer_range(
                glow::PIXEL_PACK_BUFFER,
                0,
                self.bytes as i32,
                glow::MAP_READ_BIT,
            )) {
                bytemuck::cast_slice_mut(&mut words)
                    .copy_from_slice(std::slice::from_raw_parts(mapped.as_ptr(), self.bytes));
                gl.unmap_buffer(glow::PIXEL_PACK_BUFFER);
            }
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            Some(words)
        }
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        unsafe {
            self.gl.raw.delete_sync(self.fence);
            self.gl.raw.delete_buffer(self.buffer);
        }
    }
}
