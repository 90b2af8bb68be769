use std::collections::HashMap;

use glow::HasContext;

use super::{Gl, RenderError};

/// A linked program. Its uniform locations are looked up once, here.
pub struct Program {
    pub(super) gl: Gl,
    pub(super) raw: glow::Program,
    pub(super) uniforms: HashMap<String, glow::UniformLocation>,
}

impl Program {
    /// Compiles and links two whole sources. `name` is for the error, which carries the driver's log.
    pub fn new(gl: &Gl, name: &str, vertex: &str, fragment: &str) -> Result<Self, RenderError> {
        let context = &gl.raw;
        unsafe {
            let raw = context.create_program().map_err(RenderError::Allocation)?;
            let mut program = Self { gl: gl.clone(), raw, uniforms: HashMap::new() };
            let mut shaders = Vec::new();
            for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = context.create_shader(stage).map_err(RenderError::Allocation)?;
                context.shader_source(shader, source);
                context.compile_shader(shader);
                context.attach_shader(raw, shader);
                shaders.push(shader);
            }
            context.link_program(raw);
            let log = (!context.get_program_link_status(raw)).then(|| {
                let stages: String = shaders.iter().map(|&shader| context.get_shader_info_log(shader)).collect();
                stages + &context.get_program_info_log(raw)
            });
            shaders.into_iter().for_each(|shader| context.delete_shader(shader));
            if let Some(log) = log {
                return Err(RenderError::Shader { name: name.into(), log });
            }
            for index in 0..context.get_active_uniforms(raw) {
                if let Some(glow::ActiveUniform { name, .. }) = context.get_active_uniform(raw, index)
                    && let Some(location) = context.get_uniform_location(raw, &name)
                {
                    program.uniforms.insert(name, location);
                }
            }
            Ok(program)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        unsafe { self.gl.raw.delete_program(self.raw) }
    }
}
