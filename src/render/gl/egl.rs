//! A context without a window, from the system's EGL library, which is loaded at run time.

use std::{ffi::c_void, sync::LazyLock};

use khronos_egl as egl;

use super::{Gl, RenderError};

type Library = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: egl::Enum = 0x313F;
const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

/// Drivers do not expect to be unloaded, so the library stays for the life of the process.
static LIBRARY: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    unsafe { Library::load_required() }.map_err(|error| format!("the EGL library could not be loaded ({error})"))
});

thread_local!(static CONTEXT: Result<Egl, RenderError> = Egl::open());

/// This thread's context. It is made on first use and stays current until the thread ends.
pub struct Egl {
    gl: std::mem::ManuallyDrop<Gl>,
    library: &'static Library,
    display: egl::Display,
    context: egl::Context,
}

impl Egl {
    /// The context of this thread, on the first device that gives one. Drivers list GPUs before software.
    pub fn gl() -> Result<Gl, RenderError> {
        CONTEXT.with(|context| context.as_ref().map(|egl| Gl::clone(&egl.gl)).map_err(Clone::clone))
    }

    fn open() -> Result<Self, RenderError> {
        let library = LIBRARY.as_ref().map_err(|reason| RenderError::NoContext(reason.clone()))?;
        let devices = devices(library).into_iter().map(|device| (PLATFORM_DEVICE, device));
        let (display, context) = devices
            .chain([(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY)])
            .find_map(|(platform, device)| make_current(library, platform, device))
            .ok_or_else(|| RenderError::NoContext("EGL offers no device with OpenGL ES 3.0".into()))?;
        let address =
            |name: &str| library.get_proc_address(name).map_or(std::ptr::null(), |call| call as *const c_void);
        let gl = unsafe { Gl::new(glow::Context::from_loader_function(address)) }?;
        Ok(Self { gl: std::mem::ManuallyDrop::new(gl), library, display, context })
    }
}

impl Drop for Egl {
    /// The context takes its objects with it, so the handle needs no GL call of its own.
    fn drop(&mut self) {
        self.library.make_current(self.display, None, None, None).ok();
        self.library.destroy_context(self.display, self.context).ok();
    }
}

fn devices(library: &Library) -> Vec<*mut c_void> {
    type QueryDevices = unsafe extern "system" fn(i32, *mut *mut c_void, *mut i32) -> egl::Boolean;
    let (mut devices, mut count) = ([std::ptr::null_mut(); 16], 0);
    if let Some(address) = library.get_proc_address("eglQueryDevicesEXT") {
        unsafe {
            std::mem::transmute::<extern "system" fn(), QueryDevices>(address)(16, devices.as_mut_ptr(), &mut count)
        };
    }
    devices[..count as usize].to_vec()
}

fn make_current(library: &Library, platform: egl::Enum, device: *mut c_void) -> Option<(egl::Display, egl::Context)> {
    let display = unsafe { library.get_platform_display(platform, device, &[egl::ATTRIB_NONE]) }.ok()?;
    library.initialize(display).ok()?;
    library.bind_api(egl::OPENGL_ES_API).ok()?;
    let wanted = [egl::RENDERABLE_TYPE, egl::OPENGL_ES3_BIT, egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE];
    let config = library.choose_first_config(display, &wanted).ok()??;
    let context = library.create_context(display, config, None, &[egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE]).ok()?;
    library.make_current(display, None, None, Some(context)).ok()?;
    Some((display, context))
}
