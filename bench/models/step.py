"""Writes STEP files of simple solids. The tests use it too."""

import math
from collections.abc import Iterable, Sequence

from bench.models.store import STAMP

Point = Sequence[float]
X, Y, Z, ORIGIN = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)
# A box's sides as corners, anticlockwise from outside. A corner's number has x, y and z in its bits 4, 2 and 1.
BOX_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BOX_NORMALS = [(-1, 0, 0), X, (0, -1, 0), Y, (0, 0, -1), Z]


class Raw(str):
    """Text that is written as it is: a reference, or a word between dots."""


def _written(value: object) -> str:
    if isinstance(value, Raw):
        return value
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bool):
        return ".T." if value else ".F."
    if isinstance(value, float):
        return f"{value:.12E}"
    if isinstance(value, (list, tuple)):
        return "(" + ",".join(map(_written, value)) + ")"
    return "$" if value is None else str(value)


def box_corners(size: Point) -> list[Point]:
    return [(x, y, z) for x in (0, size[0]) for y in (0, size[1]) for z in (0, size[2])]


class Step:
    """Each method adds entities, and gives the main one. A solid's least corner or base is at the origin."""

    def __init__(self, inches: bool = False) -> None:
        self._lines: list[str] = []
        self._shapes: dict[Raw, Raw] = {}
        self._styles: list[Raw] = []
        self.faces: dict[Raw, list[Raw]] = {}  # Of each solid.
        length = self.raw("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        if inches:
            inch = self.add("LENGTH_MEASURE_WITH_UNIT", Raw("LENGTH_MEASURE(25.4)"), length)
            length = self.raw(f"(CONVERSION_BASED_UNIT('INCH',{inch})LENGTH_UNIT()NAMED_UNIT(*))")
        angle = self.raw("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        uncertainty = self.add("UNCERTAINTY_MEASURE_WITH_UNIT", Raw("LENGTH_MEASURE(1.E-06)"), length, "", "")
        self.context = self.raw("(GEOMETRIC_REPRESENTATION_CONTEXT(3)"
                                f"GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT(({uncertainty}))"
                                f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))REPRESENTATION_CONTEXT('','3D'))")
        self._application = self.add("APPLICATION_CONTEXT", "automotive design")
        self._origin = self.axes()

    def raw(self, text: str) -> Raw:
        self._lines.append(f"#{len(self._lines) + 1}={text};")
        return Raw(f"#{len(self._lines)}")

    def add(self, kind: str, *attributes: object) -> Raw:
        return self.raw(kind + _written(attributes))

    def point(self, at: Point) -> Raw:
        return self.add("CARTESIAN_POINT", "", [float(value) for value in at])

    def direction(self, way: Point) -> Raw:
        return self.add("DIRECTION", "", [value / math.hypot(*way) for value in way])

    def axes(self, at: Point = ORIGIN, z: Point = Z, x: Point | None = None) -> Raw:
        return self.add("AXIS2_PLACEMENT_3D", "", self.point(at), self.direction(z), self.direction(x) if x else None)

    def _vertex(self, at: Point) -> Raw:
        return self.add("VERTEX_POINT", "", self.point(at))

    def _line(self, start: Point, end: Point, first: Raw, last: Raw) -> Raw:
        way = self.add("VECTOR", "", self.direction([b - a for a, b in zip(start, end)]), 1.0)
        return self.add("EDGE_CURVE", "", first, last, self.add("LINE", "", self.point(start), way), True)

    def _circle(self, centre: Point, radius: float, vertex: Raw | None = None) -> Raw:
        """Anticlockwise about +Z."""
        vertex = vertex or self._vertex((centre[0] + radius, centre[1], centre[2]))
        return self.add("EDGE_CURVE", "", vertex, vertex, self.add("CIRCLE", "", self.axes(centre), float(radius)),
                        True)

    def _face(self, surface: Raw, *loops: Iterable[tuple[Raw, bool]], same_sense: bool = True) -> Raw:
        """A loop is its edges, each with whether it is followed forwards."""
        bounds = [self.add("FACE_BOUND", "", self.add("EDGE_LOOP", "", [
            self.add("ORIENTED_EDGE", "", Raw("*"), Raw("*"), *side) for side in loop]), True) for loop in loops]
        return self.add("ADVANCED_FACE", "", bounds, surface, same_sense)

    def _plane(self, at: Point, normal: Point) -> Raw:
        return self.add("PLANE", "", self.axes(at, normal))

    def _solid(self, faces: list[Raw], name: str) -> Raw:
        solid = self.add("MANIFOLD_SOLID_BREP", name, self.add("CLOSED_SHELL", "", faces))
        self.faces[solid] = faces
        return solid

    def box(self, size: Point, name: str = "", holes: Iterable[Point] = (), bulge: float = 0) -> Raw:
        """Its faces are those of BOX_SIDES, and then the holes', each of which is an x, a y and a radius.

        With a `bulge`, the top is a spline that adds that much to the mean height.
        """
        corners = box_corners(size)
        vertices = [self._vertex(corner) for corner in corners]
        edges = {(a, b): self._line(corners[a], corners[b], vertices[a], vertices[b])
                 for a in range(8) for b in (a | 1, a | 2, a | 4) if a != b}
        loops = [[[(edges[min(a, b), max(a, b)], a < b) for a, b in zip(side, side[1:] + side[:1])]]
                 for side in BOX_SIDES]
        surfaces = [self._plane(corners[side[0]], normal) for side, normal in zip(BOX_SIDES, BOX_NORMALS)]
        if bulge:
            net = [[self.point((size[0] * i / 3, size[1] * j / 3, size[2] + 4 * bulge * (0 < i < 3 and 0 < j < 3)))
                    for j in range(4)] for i in range(4)]
            surfaces[5] = self.add("B_SPLINE_SURFACE_WITH_KNOTS", "", 3, 3, net, Raw(".UNSPECIFIED."), False, False,
                                   False,
                                   [4, 4], [4, 4], [0.0, 1.0], [0.0, 1.0], Raw(".UNSPECIFIED."))
        bores = []
        for x, y, radius in holes:
            low, high = self._circle((x, y, 0), radius), self._circle((x, y, size[2]), radius)
            loops[4].append([(low, True)])
            loops[5].append([(high, False)])
            wall = self.add("CYLINDRICAL_SURFACE", "", self.axes((x, y, 0)), float(radius))
            bores.append(self._face(wall, [(low, False)], [(high, True)], same_sense=False))
        return self._solid([self._face(surface, *own) for surface, own in zip(surfaces, loops)] + bores, name)

    def cylinder(self, radius: float, height: float, name: str = "", seam: bool = False) -> Raw:
        """Some programs cut the wall open along a seam, and others leave that to the reader."""
        ends = [(radius, 0, 0), (radius, 0, height)]
        vertices = [self._vertex(end) for end in ends]
        low, high = self._circle(ORIGIN, radius, vertices[0]), self._circle((0, 0, height), radius, vertices[1])
        loops = [[(low, True)], [(high, False)]]
        if seam:
            line = self._line(ends[0], ends[1], vertices[0], vertices[1])
            loops = [[(low, True), (line, True), (high, False), (line, False)]]
        return self._solid([self._face(self.add("CYLINDRICAL_SURFACE", "", self.axes(), float(radius)), *loops),
                            self._face(self._plane(ORIGIN, (0, 0, -1)), [(low, False)]),
                            self._face(self._plane((0, 0, height), Z), [(high, True)])], name)

    def cone(self, radius: float, height: float, name: str = "") -> Raw:
        rim = self._circle(ORIGIN, radius)
        wall = self.add("CONICAL_SURFACE", "", self.axes(z=(0, 0, -1)), float(radius), math.atan2(radius, height))
        return self._solid([self._face(wall, [(rim, True)]),
                            self._face(self._plane(ORIGIN, (0, 0, -1)), [(rim, False)])], name)

    def _whole(self, surface: Raw, point_on_it: Point, name: str) -> Raw:
        bound = self.add("FACE_BOUND", "", self.add("VERTEX_LOOP", "", self._vertex(point_on_it)), True)
        return self._solid([self.add("ADVANCED_FACE", "", [bound], surface, True)], name)

    def sphere(self, radius: float, name: str = "") -> Raw:
        """About the origin, as a torus is."""
        return self._whole(self.add("SPHERICAL_SURFACE", "", self.axes(), float(radius)), (0, 0, radius), name)

    def torus(self, major: float, minor: float, name: str = "") -> Raw:
        surface = self.add("TOROIDAL_SURFACE", "", self.axes(), float(major), float(minor))
        return self._whole(surface, (major + minor, 0, 0), name)

    def paint(self, item: Raw, color: Point, context: Raw | None = None) -> Raw:
        """`color` is sRGB, from 0 to 1. It gives the item back."""
        fill = self.add("FILL_AREA_STYLE_COLOUR", "", self.add("COLOUR_RGB", "", *map(float, color)))
        side = self.add("SURFACE_SIDE_STYLE", "",
                        [self.add("SURFACE_STYLE_FILL_AREA", self.add("FILL_AREA_STYLE", "", [fill]))])
        usage = [self.add("SURFACE_STYLE_USAGE", Raw(".BOTH."), side)]
        style = (self.add("PRESENTATION_STYLE_BY_CONTEXT", usage, context) if context
                 else self.add("PRESENTATION_STYLE_ASSIGNMENT", usage))
        self._styles.append(self.add("STYLED_ITEM", "", [style], item))
        return item

    def product(self, name: str, *items: Raw, file: str = "") -> Raw:
        """A part made of these solids, a part that lies in another `file`, or an assembly to `place` others in."""
        product = self.add("PRODUCT", name, name, "",
                           [self.add("PRODUCT_CONTEXT", "", self._application, "mechanical")])
        definition = self.add("PRODUCT_DEFINITION", "design", "",
                              self.add("PRODUCT_DEFINITION_FORMATION", "", "", product),
                              self.add("PRODUCT_DEFINITION_CONTEXT", "part definition", self._application, "design"))
        kind = "ADVANCED_BREP_SHAPE_REPRESENTATION" if items else "SHAPE_REPRESENTATION"
        self._shapes[definition] = self.add(kind, "", [self._origin, *items], self.context)
        self.add("SHAPE_DEFINITION_REPRESENTATION", self.add("PRODUCT_DEFINITION_SHAPE", "", "", definition),
                 self._shapes[definition])
        if file:
            document = self.add("DOCUMENT_FILE", file, "", None, self.add("DOCUMENT_TYPE", ""), "", None)
            self.add("APPLIED_DOCUMENT_REFERENCE", document, "", [definition])
        return definition

    def place(self, assembly: Raw, part: Raw, at: Point = ORIGIN, z: Point = Z, color: Point | None = None) -> None:
        """`z` is where the part's Z axis comes to point. `color` is for this instance alone."""
        occurrence = self.add("NEXT_ASSEMBLY_USAGE_OCCURRENCE", str(len(self._lines)), "", "", assembly, part, None)
        move = self.add("ITEM_DEFINED_TRANSFORMATION", "", "", self._origin, self.axes(at, z))
        relationship = self.raw(f"(REPRESENTATION_RELATIONSHIP('','',{self._shapes[part]},{self._shapes[assembly]})"
                                f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})"
                                "SHAPE_REPRESENTATION_RELATIONSHIP())")
        shape = self.add("PRODUCT_DEFINITION_SHAPE", "", "", occurrence)
        self.add("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION", relationship, shape)
        if color:
            context = self.add("SHAPE_REPRESENTATION", "", [self._origin], self.context)
            self.add("SHAPE_DEFINITION_REPRESENTATION", shape, context)
            self.paint(self._shapes[part], color, context)

    def file(self) -> bytes:
        if self._styles:
            self.add("MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION", "", self._styles, self.context)
        return "\n".join(["ISO-10303-21;", "HEADER;", f"FILE_DESCRIPTION(('{STAMP}'),'2;1');",
                          "FILE_NAME('','',(''),(''),'','','');", "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));", "ENDSEC;",
                          "DATA;",
                          *self._lines, "ENDSEC;", "END-ISO-10303-21;", ""]).encode()


def fixtures(count: int) -> bytes:
    """An assembly of that many drilled plates, all different, each with a knob, a cone, a ring and four of one pin."""
    step = Step()
    whole, pin = step.product("fixtures"), step.product("pin",
                                                        step.paint(step.cylinder(2, 14, seam=True), (0.8, 0.8, 0.8)))
    for number in range(count):
        x, y, grown = number % 8 * 70, number // 8 * 50, number / count
        holes = [(10 + 8 * i, 8 + 8 * j, 2 + grown) for i in range(6) for j in range(4)]
        solids = {"plate": (step.box((60, 40, 4 + grown), holes=holes), (0, 0, 0)),
                  "knob": (step.box((14, 14, 5), bulge=1 + grown), (23, 13, 5)),
                  "cone": (step.cone(4 + grown, 10), (46, 20, 5)), "ring": (step.torus(5, 1 + grown), (14, 20, 7))}
        for shade, (name, (solid, at)) in enumerate(solids.items()):
            part = step.product(f"{name} {number + 1}", step.paint(solid, (0.3 + 0.2 * shade, 0.5, 0.9 - 0.6 * grown)))
            step.place(whole, part, (x + at[0], y + at[1], at[2]))
        for across, along in ((10, 8), (50, 8), (10, 32), (50, 32)):
            step.place(whole, pin, (x + across, y + along, 0))
    return step.file()
