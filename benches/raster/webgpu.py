"""Runs the packed benchmark of rasters in a Chromium that has WebGPU. It needs only Python and Chromium."""

from standalone import Handler, read_arguments, serve, visit

arguments = read_arguments()
flags = "enable-unsafe-webgpu" + (" enable-features=Vulkan disable-vulkan-surface" * (arguments.angle == "vulkan"))
visit(f"{serve(Handler)}/?{'&'.join(arguments.settings)}", arguments, flags)
