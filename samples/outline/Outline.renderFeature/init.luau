--!strict
-- An outline, an x-ray and a wireframe for selected entities, all by drawing their meshes again.

local trace = require("@self/traced")

-- Stencil bits: the selection is in view here, and this feature has already blended into this pixel.
local VISIBLE, PAINTED = 0x80, 0x40
-- A contour is drawn where the depth steps by this many times the line's width.
local STEP = 3

local settings: { [string]: Setting } = {
	strength = { type = "float", default = 1, min = 0, max = 1, description = "Fades all three effects" },
	select = { type = "list", description = "Entity ids. With none, everything is selected" },
	color = { type = "color", default = { 1, 0.42, 0.04 }, min = 0 },
	width = { type = "float", default = 2, min = 0, max = 12, description = "In pixels" },
	style = {
		type = "string",
		options = { "silhouette", "contours" },
		description = "One line around the whole selection, or a line wherever it passes in front of something",
	},
	traced = { type = "bool", description = "Traces the line from @scene.entity, as it does if the host lists no objects" },
	xray = { type = "float", min = 0, max = 1, description = "The opacity of the parts that are hidden" },
	xray_color = { type = "color", default = { 0.1, 0.75, 1 }, min = 0 },
	wireframe = { type = "float", min = 0, max = 1, description = "The opacity of triangles' edges" },
	wireframe_color = { type = "color", default = { 1, 1, 1 }, min = 0 },
}

-- Passes where none of `bits` is set, and sets PAINTED, so that overlapping triangles blend only once.
local function paintOutside(bits: number): Stencil
	return { compare = "equal", readMask = bits, pass = "invert", writeMask = PAINTED }
end

local function render(ctx: Context)
	local s = ctx.settings
	if s.strength == 0 then
		return
	end

	local function faded(color: { number }, opacity: number): { number }
		return { color[1], color[2], color[3], math.min(color[4], 1) * opacity * s.strength }
	end

	if s.traced or (ctx.has("@scene.entity") and not ctx.has("@geometry.all")) then
		if s.width > 0 then
			trace(ctx, faded(s.color, 1))
		end
		return
	end

	local function redraw(name: string, shader: string, state: RenderState, properties: { [string]: any })
		state.blend, state.depthWrite = "alpha", false
		ctx.enqueue {
			kind = "geometry",
			phase = "afterTransparent",
			order = 30,
			name = name,
			shader = shader,
			-- Glass writes no depth, so it could not hide the middle of its own contour.
			geometry = if state.cull == "front" then "@geometry.opaque" else "@geometry.all",
			select = if #s.select > 0 then s.select else nil,
			render = state,
			properties = properties,
		}
	end

	local silhouette = s.style == "silhouette"
	if silhouette or s.xray > 0 then
		local mark: Stencil = { reference = VISIBLE, pass = "replace", writeMask = VISIBLE }
		redraw("mark", "hull", { cull = "none", stencil = mark }, { color = { 0, 0, 0, 0 }, pull = 1 })
	end
	if s.xray > 0 then
		local state: RenderState = { depthCompare = "farther", stencil = paintOutside(VISIBLE + PAINTED) }
		redraw("xray", "xray", state, { color = faded(s.xray_color, s.xray) })
	end
	if s.wireframe > 0 then
		local color = faded(s.wireframe_color, s.wireframe)
		redraw("wireframe", "hull", { polygon = "line" }, { color = color, pull = 4 })
	end
	if s.width == 0 then
		return
	end

	-- A silhouette comes forward, or the floor would hide its lower edge. Contours go back, behind their own surface.
	local pull = (if silhouette then STEP else -STEP) * s.width
	local state: RenderState = {
		cull = if silhouette then "none" else "front",
		stencil = paintOutside(if silhouette then VISIBLE + PAINTED else PAINTED),
	}
	local color = faded(s.color, 1)
	-- Inflating along normals follows curves and thin parts, but tears a mesh open at its hard edges. Copies shifted
	-- around a circle cannot tear. Neither goes past the width, so together they keep it even.
	redraw("hull", "hull", state, { color = color, pull = pull, inflate = s.width })
	local copies = 8 * math.ceil(s.width / 2)
	for copy = 1, copies do
		local angle = 2 * math.pi * copy / copies
		local shift = { s.width * math.cos(angle), s.width * math.sin(angle) }
		redraw("hull", "hull", state, { color = color, pull = pull, shift = shift })
	end
end

return { settings = settings, render = render }
