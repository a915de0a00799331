--!strict
-- The types of everything that Framewright gives to features and scene scripts, for luau-lsp.

export type Phase =
	| "beforeScene" | "afterGBuffer" | "afterOpaque" | "afterLighting" | "afterTransparent" | "afterTonemap"

export type Channel =
	| "@scene.environment" | "@scene.depth" | "@scene.normal" | "@scene.material" | "@scene.emissive"
	| "@scene.motion" | "@scene.entity" | "@scene.occlusion" | "@scene.shaded" | "@scene.display"

export type PassKind = "fragment" | "compute" | "geometry"

export type GeometryGroup = "@geometry.opaque" | "@geometry.transparent" | "@geometry.all"

export type Mesh = "cube" | "sphere" | "plane" | "quad"

export type Blend = "replace" | "alpha" | "premultiplied" | "additive" | "multiply"

export type Cull = "back" | "front" | "none"

export type DepthCompare = "nearerOrEqual" | "nearer" | "farther" | "equal" | "always"

export type Polygon = "fill" | "line"

export type Compare = "never" | "less" | "equal" | "lessEqual" | "greater" | "notEqual" | "greaterEqual" | "always"

export type StencilOp =
	| "keep" | "zero" | "replace" | "incrementClamp" | "decrementClamp" | "invert" | "incrementWrap"
	| "decrementWrap"

export type Filter = "linear" | "nearest"

export type Wrap = "clamp" | "repeat" | "mirror"

export type SettingType = "float" | "int" | "bool" | "string" | "color" | "vec2" | "vec3" | "vec4" | "list"

export type Format =
	| "r8unorm" | "r8snorm" | "r8uint" | "r8sint" | "rg8unorm" | "rg8snorm" | "rg8uint" | "rg8sint" | "rgba8unorm"
	| "rgba8snorm" | "rgba8uint" | "rgba8sint" | "rgba8unorm-srgb" | "bgra8unorm" | "bgra8unorm-srgb"
	| "bgr10a2unorm" | "rgb10a2unorm" | "rgb10a2uint" | "r16unorm" | "r16snorm" | "r16uint" | "r16sint"
	| "r16float" | "rg16unorm" | "rg16snorm" | "rg16uint" | "rg16sint" | "rg16float" | "rgba16unorm"
	| "rgba16snorm" | "rgba16uint" | "rgba16sint" | "rgba16float" | "r32uint" | "r32sint" | "r32float"
	| "rg32uint" | "rg32sint" | "rg32float" | "rgba32uint" | "rgba32sint" | "rgba32float" | "rg11b10ufloat"
	| "rgb9e5ufloat" | "depth16unorm" | "depth24plus" | "depth32float" | "depth24plus-stencil8"
	| "depth32float-stencil8"

--- Opaque handles. Each can be kept, compared and used as a table key.
declare extern type Target with end
declare extern type Buffer with end
declare extern type Texture with end
declare extern type View with end
declare extern type FeatureHandle with end
declare extern type ShaderSchema with end

export type Point = { number } | vector

--- One mip, one layer or last frame's contents of a target.
export type Part = {
	target: Target | Texture | Channel | string,
	mip: number?,
	layer: number?,
	previous: boolean?,
	--- A promise that the shader reads this input only within so many of its texels around its own pixel.
	reach: number?,
}

--- Text is a channel, "@frame.lights", "@shared.<name>" or the path of an image.
export type Resource = Target | Buffer | Texture | Part | Channel | string

export type Output = {
	target: Target | Channel | string,
	blend: Blend?,
	mip: number?,
	layer: number?,
}

--- A box in world space, where `math.huge` leaves a side open, or else the box around some entities.
export type Bounds = {
	min: Point?,
	max: Point?,
	entities: { Entity | string }?,
	--- Pixels that are added to each side of the box's rectangle.
	margin: number?,
}

export type Stencil = {
	compare: Compare?,
	reference: number?,
	pass: StencilOp?,
	fail: StencilOp?,
	depthFail: StencilOp?,
	readMask: number?,
	writeMask: number?,
}

export type RenderState = {
	cull: Cull?,
	depthWrite: boolean?,
	depthCompare: DepthCompare?,
	depthBias: number?,
	blend: Blend?,
	polygon: Polygon?,
	stencil: Stencil?,
}

export type Indirect = { indirect: Buffer | string, offset: number? }

--- Values for a shader's `override`s, and flags for its `@if`s.
export type Constants = { [string]: number | boolean }

export type Pass = {
	kind: PassKind,
	phase: Phase,
	order: number?,
	name: string?,
	--- Give either a shader's identity or a material's key. The material "@own" stands for each object's own.
	shader: string?,
	material: string?,
	constants: Constants?,
	properties: { [string]: any }?,
	inputs: { [string]: Resource }?,
	--- A list for a fragment or geometry pass; by slot name for a compute pass.
	outputs: { [any]: Output | Target | Buffer | string }?,
	cameras: { string | CameraInfo }?,
	once: boolean?,
	--- Stands in for the camera.
	view: View?,
	bounds: Bounds?,
	stencil: Stencil?,
	--- False for no depth test, or a depth target in place of the scene's.
	depth: (boolean | Resource)?,
	render: RenderState?,
	dispatch: ({ number } | { over: Resource } | Indirect)?,
	--- An "async" compute pass may run on a compute queue, beside the passes that do not need it.
	queue: ("graphics" | "async")?,
	geometry: GeometryGroup?,
	select: { Entity | string }?,
	exclude: { Entity | string }?,
	--- Leaves what this pass draws out of the host's own passes, though not out of its shadows.
	claim: boolean?,
	--- With `material = "@own"`: a WGSL module whose `fn finish(color: vec4f, in: FragmentData)` gives the outputs.
	finish: string?,
	--- A built-in mesh, or the path of a model.
	mesh: (Mesh | string)?,
	instances: (number | Indirect)?,
}

--- A pass that `ctx.pass` has checked. Each `ctx.enqueue` adds it to the frame with the values that it has then.
declare extern type KeptPass with
	--- Several numbers stand for a list of them. It gives false, with a warning, if the shader has no such property.
	setProperty: (self: KeptPass, name: string, ...any) -> boolean
	--- Two corners keep the margin, and a `Bounds` replaces it. With neither, the pass has no bounds.
	setBounds: (self: KeptPass, min: (Point | Bounds)?, max: Point?) -> ()
	setOrder: (self: KeptPass, order: number) -> ()
end

export type TargetDesc = {
	name: string,
	format: Format?,
	scale: number?,
	--- { width, height }, or { width, height, depth } for a 3D target.
	size: { number }?,
	layers: number?,
	--- A cube has a square `size`, and its faces are layers 0 to 5.
	dimension: ("2d" | "3d" | "cube")?,
	--- A slot that is not `multisampled` reads them resolved.
	samples: number?,
	--- Keeps the camera's whole size under a render scale.
	fullSize: boolean?,
	--- A small camera gets as many as fit. Reading one that does not gives the last, and writing it does nothing.
	mips: (number | "all")?,
	clear: (number | { number })?,
	--- A "whileUsed" history is written only in frames in which it is read, and is clear after a gap.
	history: (boolean | "whileUsed")?,
	persistent: boolean?,
	perCamera: boolean?,
	shared: boolean?,
}

export type BufferDesc = {
	name: string,
	--- In bytes.
	size: number,
	persistent: boolean?,
	perCamera: boolean?,
	shared: boolean?,
	readback: boolean?,
}

export type CameraInfo = {
	name: string,
	size: { number },
}

--- The optional parts of WGSL that the device has.
export type Device = {
	f16: boolean,
	subgroups: boolean,
}

--- A scene camera's keys, or else `reflect` or `transform`. A plane is { a, b, c, d }, for ax + by + cz + d = 0.
export type ViewDesc = {
	name: string,
	position: Point?,
	target: Point?,
	up: Point?,
	fov: number?,
	orthographic: number?,
	near: number?,
	far: number?,
	--- Looks from `position` through this layer of a cube.
	face: number?,
	--- Mirrors each camera in this plane, and clips what is behind it.
	reflect: { number }?,
	--- Moves each camera by this matrix, as a portal does.
	transform: { number }?,
	--- Only what is on this plane's positive side is drawn.
	clip: { number }?,
}

--- Where a camera is in this frame, without jitter. Matrices are flat, column by column.
export type CameraPose = {
	view: { number },
	proj: { number },
	viewProj: { number },
	invView: { number },
	invViewProj: { number },
	position: { number },
	near: number,
	far: number,
	--- The pixels that it draws under its render scale.
	renderSize: { number },
}

--- What a feature's hooks are given.
export type Context = {
	--- A name that is not declared reads nil, with a warning.
	settings: { [string]: any },
	frame: number,
	time: number,
	delta: number,
	cameras: { CameraInfo },
	device: Device,
	enqueue: (pass: Pass | KeptPass) -> (),
	--- Keeps a pass, to be enqueued in any number of frames. It works in `setup` too.
	pass: (pass: Pass) -> KeptPass,
	target: (target: TargetDesc) -> Target,
	buffer: (buffer: BufferDesc) -> Buffer,
	--- As the value of a `mat4` property, a view is its `view_proj`.
	view: (view: ViewDesc) -> View,
	camera: (camera: string | CameraInfo) -> CameraPose,
	--- Has this `fullSize` target be `@scene.shaded` from tone mapping on, for this frame.
	upscale: (target: Target) -> (),
	--- Whether the host has a channel, or lists any objects to draw.
	has: (what: Channel | "@geometry.all") -> boolean,
	--- What `@scene.entity` holds where this entity is seen.
	entityValue: (entity: Entity | string) -> number?,
	--- The newest finished contents of a `readback` buffer. It never waits.
	read: (buffer: Buffer) -> buffer?,
	--- Shifts this frame's projection by pixels, for one camera or all of them.
	jitter: (x: number, y: number, camera: (string | CameraInfo)?) -> (),
}

--- What a scene script's `update` is given.
export type SceneContext = {
	frame: number,
	time: number,
	delta: number,
	cameras: { CameraInfo },
	device: Device,
}

export type Setting = {
	type: SettingType,
	default: any?,
	min: number?,
	max: number?,
	options: { any }?,
	description: string?,
}

--- What `init.luau` returns.
export type Feature = {
	settings: { [string]: Setting }?,
	setup: ((ctx: Context) -> ())?,
	render: ((ctx: Context) -> ())?,
	--- Runs when the feature is taken down or reloaded, and when the renderer is shut down.
	teardown: ((ctx: Context) -> ())?,
}

--- What a scene's script returns.
export type SceneScript = {
	update: ((ctx: SceneContext) -> ())?,
}

export type ShadedRow = {
	--- Nil for the host's passes.
	feature: string?,
	pass: string,
	--- Nil for a `once` pass.
	camera: string?,
	pixels: number,
}

export type FeatureApi = {
	create: (feature: string | FeatureHandle, settings: { [string]: any }?) -> FeatureHandle,
	destroy: (feature: string | FeatureHandle) -> boolean,
	find: (feature: string | FeatureHandle) -> FeatureHandle?,
	schema: (feature: string | FeatureHandle) -> { [string]: Setting },
	configure: (feature: string | FeatureHandle, values: { [string]: any }) -> (),
	shaded: () -> { ShadedRow },
}

export type MaterialDesc = {
	shader: string,
	constants: Constants?,
	render: RenderState?,
	properties: { [string]: any }?,
	textures: { [string]: Texture | Target | Part | string }?,
}

export type MaterialAsset = {
	key: string,
	getProperty: (self: MaterialAsset, name: string) -> any,
	setProperty: (self: MaterialAsset, name: string, value: any) -> boolean,
	setTexture: (self: MaterialAsset, slot: string, texture: (Texture | Target | Part | string)?) -> boolean,
	--- Also saves the assignment into mat.yaml. Scene scripts only.
	writeTexture: (self: MaterialAsset, slot: string, texture: Texture | string) -> boolean,
}

export type MaterialApi = {
	--- Gives the key, and makes one up if there is none.
	create: (material: MaterialDesc, key: string?) -> string,
	setProperty: (key: string, name: string, value: any) -> boolean,
	getProperty: (key: string, name: string) -> any,
	setTexture: (key: string, slot: string, texture: (Texture | Target | Part | string)?) -> boolean,
	destroy: (key: string) -> boolean,
	asset: (identity: string) -> MaterialAsset,
}

export type TextureDesc = {
	size: { number },
	--- Each texel's linear components in turn, or its bytes in `format`.
	pixels: { number } | buffer,
	format: Format?,
	layers: number?,
	mips: boolean?,
	filter: Filter?,
	wrap: Wrap?,
}

export type TextureApi = {
	load: (path: string, options: { srgb: boolean? }?) -> Texture,
	create: (texture: TextureDesc) -> Texture,
	destroy: (texture: Texture) -> boolean,
}

--- What `require("@modules/material_schema")` gives.
export type MaterialSchema = {
	forShader: (identity: string) -> ShaderSchema?,
	route: (schema: ShaderSchema?, key: string, value: any) -> ("property" | "texture" | "unknown", string),
	acceptsSlot: (schema: ShaderSchema?, slot: string) -> boolean,
	declaredNamesList: (schema: ShaderSchema?) -> string,
	declaredSlotsList: (schema: ShaderSchema?) -> string,
	undeclaredMessage: (name: string, key: string, shader: string, schema: ShaderSchema?) -> string,
	undeclaredSlotMessage: (name: string, slot: string, shader: string, schema: ShaderSchema?) -> string,
	isTextureSlotType: (type: string) -> boolean,
}

--- The methods take three numbers, a list of three or a vector. They work in scene scripts only.
export type Entity = {
	id: string,
	setPosition: (self: Entity, x: number | Point, y: number?, z: number?) -> (),
	setRotation: (self: Entity, x: number | Point, y: number?, z: number?) -> (),
	setScale: (self: Entity, x: number | Point, y: number?, z: number?) -> (),
}

export type Camera = {
	name: string,
	setPosition: (self: Camera, x: number | Point, y: number?, z: number?) -> (),
	setTarget: (self: Camera, x: number | Point, y: number?, z: number?) -> (),
	setSize: (self: Camera, width: number, height: number) -> (),
	--- Draws this share of each side, above 0 and up to 1, and scales the picture up.
	setRenderScale: (self: Camera, scale: number) -> (),
	resetHistory: (self: Camera) -> (),
}

export type Capture = {
	name: string,
	source: "position" | "entity",
	position: Point?,
	target: Point?,
	entity: (Entity | string)?,
	size: { number }?,
	fov: number?,
	up: Point?,
}

declare renderer: {
	feature: FeatureApi,
	material: MaterialApi,
	texture: TextureApi,
}

declare function entity(id: string): Entity

--- Scene scripts only.
declare function camera(name: string): Camera

--- One more camera for this frame. Scene scripts only.
declare function capture(capture: Capture): ()

--- Scene scripts only.
declare RenderFeatures: {
	setEnabled: (enabled: boolean) -> (),
	destroy: () -> (),
}
