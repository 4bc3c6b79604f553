// The viewer's own shapes. Only the type checker reads this file.

type Measures = {area?: number, volume?: number | null, no_volume_reason?: string};

/** `explode` is how far the part moves at an explode of 1. Only a part that holds meshes has it. */
type Part = Measures & {
  part: number, parent: number | null, name: string, triangles: number, bounds: Bounds | null, explode?: Vector,
};

type ModelFacts = Facts & Measures & {parts?: Part[]};

/**
 * What the viewer has open. `address` names it in a link, and `scene` is as it was before any edit. Where the browser
 * doesn't hold the scene, there is the asset's own `stream` instead.
 */
type Subject = {
  title: string, address: Record<string, string>, scene?: Scene, stream?: URL, facts?: ModelFacts,
  guest?: {parts: URL, expires: number, options: StreamOptions},
};

/**
 * A measured point. With a `part` it is in the file's axes and unit, with the model assembled. Without, it is in the
 * world.
 */
type Spot = {position: Vector, part?: number, isSnapped: boolean};
type Measurement = {kind: string, spots: Spot[]};

/** What a link holds beside its subject. */
type SavedView = {
  camera?: Camera, narrowness?: number, edits?: Operation[], wireframe?: boolean,
  options?: StreamOptions, measurements?: Measurement[],
};
