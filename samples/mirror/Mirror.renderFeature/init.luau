--!strict
-- Planar mirrors. Each draws the scene again from the camera's mirror image, and lays that over one face of an entity.

type Mirror = {
	entity: string,
	position: { number }?,
	normal: { number }?,
	reflectance: number?,
	tint: { number }?,
}

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1 },
	mirrors = { type = "list", description = "Each has an `entity`, and the `position` and `normal` of its plane" },
	resolution = { type = "float", default = 1, min = 0.125, max = 2, description = "Of the reflections" },
}

local function reflect(ctx: Context, name: string, mirror: Mirror)
	local s, at, facing = ctx.settings, mirror.position or { 0, 0, 0 }, mirror.normal or { 0, 1, 0 }
	local normal = vector.normalize(vector.create(facing[1], facing[2], facing[3]))
	local plane = { normal.x, normal.y, normal.z, -vector.dot(normal, vector.create(at[1], at[2], at[3])) }
	local view = ctx.view { name = name, reflect = plane }
	local picture = ctx.target { name = name, scale = s.resolution }
	local depth = ctx.target { name = `{name} depth`, format = "depth32float", scale = s.resolution }

	ctx.enqueue {
		kind = "fragment",
		phase = "afterLighting",
		shader = "sky",
		name = "reflected sky",
		view = view,
		inputs = { environment = "@scene.environment" },
		outputs = { picture },
	}
	ctx.enqueue {
		kind = "geometry",
		phase = "afterLighting",
		name = "reflected scene",
		view = view,
		geometry = "@geometry.all",
		exclude = { mirror.entity },
		material = "@own",
		outputs = { picture },
		depth = depth,
	}
	-- This is the picture's only reader, so the two passes above draw just the part of the screen that the entity covers.
	ctx.enqueue {
		kind = "geometry",
		phase = "afterLighting",
		shader = "silver",
		geometry = "@geometry.all",
		select = { mirror.entity },
		render = { blend = "alpha", depthWrite = false },
		inputs = { picture = { target = picture, reach = 1 } },
		properties = { plane = plane, strength = s.strength, reflectance = mirror.reflectance, tint = mirror.tint },
	}
end

local function render(ctx: Context)
	if ctx.settings.strength > 0 then
		for index, mirror in ctx.settings.mirrors do
			reflect(ctx, `mirror {index}`, mirror)
		end
	end
end

return { settings = settings, render = render }
