--!strict
-- Bloom: the bright light goes down a mip chain and comes back up, each mip blending into the next larger one.

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 0.3, min = 0, max = 4 },
	threshold = { type = "float", default = 1, min = 0, description = "Dimmer light hardly blooms" },
	scatter = { type = "float", default = 0.65, min = 0, max = 1, description = "From a tight glow to a wide haze" },
	tint = { type = "color", default = { 1, 1, 1 }, min = 0 },
}

-- At zero strength `glow` is proved idle, and then nothing reads the chain.
local function render(ctx: Context)
	local s = ctx.settings
	local tallest = 16
	for _, view in ctx.cameras do
		tallest = math.max(tallest, view.size[2])
	end
	-- The last mip has four to eight rows.
	local last = math.floor(math.log(tallest / 8, 2))
	local chain = ctx.target { name = "chain", scale = 0.5, mips = "all" }

	local function draw(shader: string, source: Resource, output: Output, properties: { [string]: any }?)
		ctx.enqueue {
			kind = "fragment",
			phase = "afterTransparent",
			order = 300,
			shader = shader,
			inputs = { source = source },
			properties = properties,
			outputs = { output },
		}
	end

	local function level(mip: number): Part
		return { target = chain, mip = mip }
	end

	draw("extract", "@scene.shaded", { target = chain }, { threshold = s.threshold })
	for mip = 1, last do
		draw("down", level(mip - 1), { target = chain, mip = mip })
	end
	for mip = last, 1, -1 do
		local properties = { scatter = s.scatter, span = 2 ^ (mip + 1) }
		draw("up", level(mip), { target = chain, mip = mip - 1, blend = "alpha" }, properties)
	end
	draw("glow", level(0), { target = "@scene.shaded", blend = "additive" }, { strength = s.strength, tint = s.tint })
end

return { settings = settings, render = render }
