--!strict
-- The demo's backdrop: a dusk sky, and water at y = 0 that reflects it and the scene.

local settings: { [string]: Setting } = {
	sun = { type = "vec3", default = { 0, 0.1, -1 }, description = "The direction towards the sun" },
}

local function render(ctx: Context)
	ctx.enqueue {
		kind = "fragment",
		phase = "afterLighting",
		shader = "lake",
		inputs = { shaded = "@scene.shaded", depth = "@scene.depth" },
		properties = { sun = ctx.settings.sun },
		outputs = { "@scene.shaded" },
	}
end

return { settings = settings, render = render }
