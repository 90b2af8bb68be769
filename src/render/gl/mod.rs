//! Owned GL objects behind a safe surface. Every unsafe call of the renderer is in this module.
//!
//! The calls are sound as long as the context is current, which `Gl::new` makes its caller promise.
#![allow(unsafe_code)]

mod mesh;
mod pass;
mod program;
mod texture;

#[cfg(not(target_arch = "wasm32"))]
mod egl;

use std::{ops::Deref, rc::Rc};

#[cfg(not(target_arch = "wasm32"))]
pub use egl::Egl;
use glow::HasContext;
pub use mesh::{DeepTarget, Mesh};
pub use pass::{Pass, Uniform};
pub use program::{Linking, Program};
pub use texture::{Format, Readback, Target, Texture};

use super::RenderError;

/// A shared handle to an OpenGL ES 3.0 or WebGL2 context.
#[derive(Clone)]
pub struct Gl(Rc<Context>);

pub struct Context {
    raw: glow::Context,
    /// Shaders make their vertices from `gl_VertexID`, so one empty array serves them all.
    no_attributes: glow::VertexArray,
    /// Whether float textures can be filtered. If not, shaders interpolate heights themselves.
    pub float_filtering: bool,
    pub max_texture_size: u32,
}

impl Gl {
    /// # Safety
    /// `raw` must be current on this thread whenever the handle, or an object made with it, is used or dropped.
    unsafe fn new(raw: glow::Context) -> Result<Self, RenderError> {
        let has = |name| raw.supported_extensions().contains(name);
        let float_filtering = has("OES_texture_float_linear") || has("GL_OES_texture_float_linear");
        let no_attributes = unsafe { raw.create_vertex_array() }.map_err(RenderError::Allocation)?;
        let max_texture_size = unsafe { raw.get_parameter_i32(glow::MAX_TEXTURE_SIZE) } as u32;
        Ok(Self(Rc::new(Context { raw, no_attributes, float_filtering, max_texture_size })))
    }

    #[cfg(target_arch = "wasm32")]
    pub fn from_webgl2(context: web_sys::WebGl2RenderingContext) -> Result<Self, RenderError> {
        if context.is_context_lost() {
            return Err(RenderError::NoContext("the WebGL context is lost".into()));
        }
        // A WebGL context is always current.
        unsafe { Self::new(glow::Context::from_webgl2_context(context)) }
    }

    /// The driver's name for the GPU or the software rasteriser.
    pub fn renderer_name(&self) -> String {
        unsafe { self.raw.get_parameter_string(glow::RENDERER) }
    }

    /// Has the GPU begin with the work so far. A driver may otherwise hold it back until the frame is complete.
    pub fn flush(&self) {
        unsafe { self.raw.flush() }
    }

    /// Waits for all work so far, and reports what went wrong in it.
    pub fn finish(&self) -> Result<(), RenderError> {
        unsafe { self.raw.finish() };
        match unsafe { self.raw.get_error() } {
            glow::NO_ERROR => Ok(()),
            code => Err(RenderError::Driver(code)),
        }
    }
}

impl Deref for Gl {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { self.raw.delete_vertex_array(self.no_attributes) }
    }
}
