--!strict
-- Sparks that live on the GPU. They are simulated once a frame, however many cameras there are, and each camera draws
-- only the living ones, with a count that the CPU never sees.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, description = "Brightness" },
	count = { type = "int", default = 4000, min = 1, max = 1000000, description = "About 70% live at any time" },
	lifetime = { type = "float", default = 2.5, min = 0.01, max = 60, description = "The longest, in seconds" },
	position = { type = "vec3", description = "The emitter's centre" },
	radius = { type = "float", default = 0.05, min = 0, description = "The emitter's radius" },
	velocity = { type = "vec3", default = { 0, 6, 0 }, description = "At birth" },
	spread = { type = "float", default = 2, min = 0, description = "The most random speed added to that" },
	gravity = { type = "vec3", default = { 0, -9.8, 0 } },
	drag = { type = "float", default = 0.3, min = 0 },
	turbulence = { type = "float", default = 0.5, min = 0 },
	ground = { type = "float", description = "The height at which they bounce" },
	young = { type = "color", default = { 6, 3, 0.8 }, min = 0 },
	old = { type = "color", default = { 1.2, 0.12, 0.01 }, min = 0 },
	size = { type = "float", default = 0.02, min = 0.0001 },
	streak = { type = "float", default = 0.03, min = 0, description = "The seconds of travel that each one shows" },
	softness = { type = "float", default = 0.05, min = 0, description = "How near a surface they start to fade" },
}

-- As in particle.wgsl.
local GROUP, PARTICLE_BYTES = 128, 32

local function render(ctx: Context)
	local s = ctx.settings
	-- A pass that writes a persistent buffer is never unused, so the hook does the skipping.
	if s.strength == 0 then
		return
	end
	local groups = math.ceil(s.count / GROUP)
	local particles =
		ctx.buffer { name = "particles", size = s.count * PARTICLE_BYTES, perCamera = false, persistent = true }
	local totals = ctx.buffer { name = "totals", size = groups * 4, perCamera = false }
	local living = ctx.buffer { name = "living", size = s.count * 4, perCamera = false }
	local instances = ctx.buffer { name = "instances", size = 4, perCamera = false }
	local cycles, phase = math.modf(ctx.time / s.lifetime)

	ctx.enqueue {
		kind = "compute",
		phase = "beforeScene",
		once = true,
		shader = "simulate",
		outputs = { particles = particles, totals = totals },
		dispatch = { groups },
		properties = {
			count = s.count,
			lifetime = s.lifetime,
			cycles = cycles,
			phase = phase,
			position = s.position,
			radius = s.radius,
			velocity = s.velocity,
			spread = s.spread,
			gravity = s.gravity,
			drag = s.drag,
			turbulence = s.turbulence,
			ground = s.ground,
		},
	}
	ctx.enqueue {
		kind = "compute",
		phase = "beforeScene",
		once = true,
		shader = "compact",
		inputs = { particles = particles, totals = totals },
		outputs = { living = living, instances = instances },
		dispatch = { groups },
		properties = { count = s.count },
	}
	-- After temporal anti-aliasing, at order 100, which would smear them: they leave no motion vectors.
	ctx.enqueue {
		kind = "geometry",
		phase = "afterTransparent",
		order = 150,
		shader = "sparks",
		mesh = "quad",
		instances = { indirect = instances },
		render = { blend = "additive", cull = "none", depthWrite = false },
		inputs = { particles = particles, living = living, depth = "@scene.depth" },
		properties = {
			strength = s.strength,
			young = s.young,
			old = s.old,
			size = s.size,
			streak = s.streak,
			softness = s.softness,
		},
	}
end

return { settings = settings, render = render }
