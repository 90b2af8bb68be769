use std::collections::HashMap;

use glow::HasContext;

use super::{Gl, RenderError};

/// A linked program. Its uniform locations are looked up once, here.
pub struct Program {
    pub(super) gl: Gl,
    pub(super) raw: glow::Program,
    pub(super) uniforms: HashMap<String, glow::UniformLocation>,
}

/// A program that the driver may still be working on.
pub struct Linking(Program, Shaders);

struct Shaders(Gl, Vec<glow::Shader>);

impl Program {
    /// Compiles and links two whole sources. `name` is for the error, which carries the driver's log.
    pub fn new(gl: &Gl, name: &str, vertex: &str, fragment: &str) -> Result<Self, RenderError> {
        Linking::begin(gl, vertex, fragment)?.finish(name)
    }
}

impl Linking {
    /// The first half of [`Program::new`], which does not wait.
    pub fn begin(gl: &Gl, vertex: &str, fragment: &str) -> Result<Self, RenderError> {
        let context = &gl.raw;
        unsafe {
            let raw = context.create_program().map_err(RenderError::Allocation)?;
            let program = Program { gl: gl.clone(), raw, uniforms: HashMap::new() };
            let mut shaders = Shaders(gl.clone(), Vec::new());
            for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = context.create_shader(stage).map_err(RenderError::Allocation)?;
                context.shader_source(shader, source);
                context.compile_shader(shader);
                context.attach_shader(raw, shader);
                shaders.1.push(shader);
            }
            context.link_program(raw);
            Ok(Self(program, shaders))
        }
    }

    /// The second half.
    pub fn finish(self, name: &str) -> Result<Program, RenderError> {
        let Self(mut program, Shaders(ref gl, ref shaders)) = self;
        let (context, raw) = (&gl.raw, program.raw);
        unsafe {
            if !context.get_program_link_status(raw) {
                let stages: String = shaders.iter().map(|&shader| context.get_shader_info_log(shader)).collect();
                return Err(RenderError::Shader {
                    name: name.into(),
                    log: stages + &context.get_program_info_log(raw),
                });
            }
            for index in 0..context.get_active_uniforms(raw) {
                if let Some(glow::ActiveUniform { name, .. }) = context.get_active_uniform(raw, index)
                    && let Some(location) = context.get_uniform_location(raw, &name)
                {
                    program.uniforms.insert(name, location);
                }
            }
        }
        Ok(program)
    }
}

impl Drop for Shaders {
    fn drop(&mut self) {
        self.1.iter().for_each(|&shader| unsafe { self.0.raw.delete_shader(shader) });
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        unsafe { self.gl.raw.delete_program(self.raw) }
    }
}
