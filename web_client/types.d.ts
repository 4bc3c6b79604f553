// The shapes that the server and the viewer exchange. Only the type checker reads this file.

type Vector = number[];
type Size = {width: number, height: number};
type Bounds = {min: Vector, max: Vector};

/** JSON that the user wrote, which only the server validates. */
type Json = any;
type Scene = Json;
type Path = (string | number)[];
type Operation = {op: 'add' | 'replace' | 'remove', path: string, value?: Json};

/** A camera in any of the forms that a scene takes. */
type Camera = Partial<Orbit> & {
  position?: Vector, up?: Vector, intrinsics?: {fx: number, fy: number, cx: number, cy: number},
};

/** A camera pinned by its target, direction and distance. */
type Orbit = {
  projection: string, fov: number, zoom: number, extent?: number, margin?: number[],
  azimuth: number, elevation: number, target: Vector, distance: number,
};

/** A camera's axes in the world, and its focal lengths and centre in CSS pixels. A flat one is orthographic. */
type Lens = {eye: Vector, right: Vector, up: Vector, back: Vector, isFlat: boolean, focal: Vector, centre: Vector};
type Ray = {origin: Vector, direction: Vector};

/** A list is joined by commas. Null, undefined and an empty list leave the option unset. */
type OptionValue = string | number | boolean | (string | number)[] | null | undefined;
type StreamOptions = Record<string, OptionValue>;

/** Takes drags and clicks from the camera's controls. Pixels are CSS pixels from the element's top left. */
type Tool = {grab?: (pixel: Vector, event: PointerEvent) => Grip | null | void, click?: (pixel: Vector) => void};
type Grip = {move: (pixel: Vector) => void, end?: () => void};

/** What frames show from a message on. The camera is null until the server has fitted it. */
type Shot = {seq: number, camera: Camera | null, size: Size};
/** A decoded frame. A VideoFrame serves too, though older versions of the type checker don't know it. */
type Picture = ImageBitmap & {displayWidth?: number, displayHeight?: number};

type Clip = {name: string, duration: number};
type Problem = {code: string, detail: string, pointer?: string, seq?: number | null};
type Loaded = {
  seq: number, bounds: Bounds | null, camera: Camera, warnings: Problem[], animations?: Clip[], transparent?: boolean,
};
type Picked = {
  seq: number, node: string | null, position: Vector | null, pointer: string | null,
  part: number | null, part_name: string | null, normal: Vector | null, snapped?: string | null,
};
type FrameHeader = Size & {
  frame: number, seq: number, format: string, final: boolean, key?: boolean, render_ms: number, warnings?: Problem[],
};

type Facts = {
  id: string, name: string, size: number, kind: string, format: string, created?: string, warnings?: Problem[],
  triangles?: number, lines?: number, points?: number, vertices?: number, materials?: number, textures?: number,
  bounds?: Bounds | null, unit?: string | null, animations?: string[], durations?: number[],
  up?: string, variants?: string[], plates?: string[], layers?: number,
};

/** `press` runs once. `step` runs once with 1, then with a share of a step on each frame while the key is held. */
type KeyAction = {press?: () => void, step?: (steps: number) => void};
