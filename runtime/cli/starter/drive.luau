--!strict
-- The scene's script. `update` runs before each frame.

local function update(ctx: SceneContext)
	entity("spark"):setPosition(1.3, 0.55 + 0.2 * math.sin(ctx.time * 2), 1.2)
	entity("box"):setRotation(0, 20 + ctx.time * 15, 0)
end

local script: SceneScript = { update = update }
return script
