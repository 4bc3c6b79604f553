"""Small STEP, IGES, BREP and FreeCAD files, whose shapes are known exactly."""

import struct

import numpy as np

from bench.models.step import BOX_NORMALS, BOX_SIDES, Step, box_corners
from harness import zipped

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def cart(inches=False):
    """A STEP assembly, with Z up. Its parts are numbered:

    1 tub, a red box from (0, 0, 10) to (60, 30, 30)
    2 axle and 5 axle, at x = 10 and x = 50, each with two blue wheels of radius 10 and width 4: 3, 4 and 6, 7
    """
    step = Step(inches)
    whole, axle = step.product("cart"), step.product("axle")
    step.place(whole, step.product("tub", step.paint(step.box((60, 30, 20)), RED)), (0, 0, 10))
    wheel = step.product("wheel", step.paint(step.cylinder(10, 4), BLUE))
    for y in (-4, 30):
        step.place(axle, wheel, (0, y, 0), z=(0, 1, 0))
    for x in (10, 50):
        step.place(whole, axle, (x, 0, 10))
    return step.file()


def step_part(make, name="part"):
    """A STEP file of the one solid that `make(step)` gives."""
    step = Step()
    step.product(name, make(step))
    return step.file()


def iges_box(size, unit="MM", color=0):
    """Six loose spline patches. `color` is one of IGES's numbers, of which 2 is red."""
    def cards(section, lines):
        return [f"{line:<72}{section}{number:7}" for number, line in enumerate(lines, 1)]

    corners, directory, parameters = box_corners(size), [], []
    for a, b, c, d in BOX_SIDES:
        fields = [128, 1, 1, 1, 1, 0, 0, 1, 0, 0, *[0., 0., 1., 1.] * 2, *[1.] * 4,
                  *(float(value) for corner in (a, b, d, c) for value in corners[corner]), 0., 1., 0., 1.]
        lines = [",".join(map(str, fields[i:i + 8])) + ("," if i + 8 < len(fields) else ";")
                 for i in range(0, len(fields), 8)]
        entry = [(128, len(parameters) + 1, 0, 0, 0, 0, 0, 0, "00000000"),
                 (128, 0, color, len(lines), 0, "", "", "", 0)]
        parameters += [f"{line:<64}{len(directory) + 1:8}" for line in lines]
        directory += ["".join(f"{field:>8}" for field in row) for row in entry]
    head = ["1H,,1H;,3Hbox,7Hbox.igs,4Htest,4Htest,32,38,6,308,15,3Hbox,1.,",
            f"{1 if unit == 'INCH' else 2},{len(unit)}H{unit},1,1.,15H20240101.000000,1.E-6,100.,1Ha,1Hb,11,0;"]
    end = f"S{1:7}G{len(head):7}D{len(directory):7}P{len(parameters):7}"
    return "\n".join([*cards("S", [""]), *cards("G", head), *cards("D", directory), *cards("P", parameters),
                      *cards("T", [end]), ""]).encode()


def brep_boxes(size, places=((0, 0, 0),)):
    """A compound that has one solid box at each place."""
    def numbers(*vectors):
        return " ".join(str(value) for vector in vectors for value in vector)

    corners = np.array(box_corners(size), float)
    edges = [(a, b) for a in range(8) for b in (a | 1, a | 2, a | 4) if a != b]
    # Each is its text, and the shapes in it as a sign, a number in this list, and a location.
    shapes = [(f"Ve\n1e-07\n{numbers(corner)}\n0 0\n", []) for corner in corners]
    shapes += [(f"Ed\n 1e-07 1 1 0\n1 {i + 1} 0 0 {(corners[b] - corners[a]).sum()}\n0\n", [("+", a, 0), ("-", b, 0)])
               for i, (a, b) in enumerate(edges)]
    shapes += [("Wi\n",
                [("+-"[a > b], 8 + edges.index((min(a, b), max(a, b))), 0) for a, b in zip(side, side[1:] + side[:1])])
               for side in BOX_SIDES]
    shapes += [(f"Fa\n0 1e-07 {i + 1} 0\n", [("+", 20 + i, 0)]) for i in range(6)]
    shapes += [("Sh\n", [("+", 26 + i, 0) for i in range(6)]), ("So\n", [("+", 32, 0)]),
               ("Co\n", [("+", 33, i + 1) for i in range(len(places))])]
    lines = ["DBRep_DrawableShape", "", "CASCADE Topology V1, (c) Matra-Datavision", f"Locations {len(places)}",
             *(f"1\n1 0 0 {x}\n0 1 0 {y}\n0 0 1 {z}" for x, y, z in places), "Curve2ds 0", "Curves 12",
             *(f"1 {numbers(corners[a], np.sign(corners[b] - corners[a]))}" for a, b in edges),
             "Polygon3D 0", "PolygonOnTriangulations 0", "Surfaces 6",
             *(f"1 {numbers(corners[side[0]], normal, np.roll(normal, 1), np.cross(normal, np.roll(normal, 1)))}"
               for side, normal in zip(BOX_SIDES, BOX_NORMALS)), "Triangulations 0", "", f"TShapes {len(shapes)}",
             *(f"{text}\n0101000\n" + "".join(f"{sign}{len(shapes) - index} {place} " for sign, index, place in inner)
               + "*"
               for text, inner in shapes), "", "+1 0", ""]
    return "\n".join(lines).encode()


def fcstd(*objects):
    """Each object is a dict with a `name`, and perhaps a `type`, `label`, `shape` (BREP), `at`, `group` (names), `link`
    (a name), `hidden`, and `colors` (0xRRGGBB, for the whole or for each face)."""
    def properties(values):
        return "<Properties>" + "".join(f'<Property name="{key}">{value}</Property>' for key, value in values.items()
                                        if value) + "</Properties>"

    files, types, data, views = {}, "", "", ""
    for one in objects:
        name, (x, y, z), colors = one["name"], one.get("at", (0, 0, 0)), one.get("colors", [])
        files[f"{name}.brp"] = one.get("shape", b"")
        files[f"{name}.colors"] = struct.pack(f"<{1 + len(colors)}I", len(colors), *(color << 8 for color in colors))
        members = "".join(f'<Link value="{member}"/>' for member in one.get("group", []))
        types += f'<Object type="{one.get("type", "Part::Feature")}" name="{name}"/>'
        data += f'<Object name="{name}">' + properties({
            "Label": f'<String value="{one.get("label", name)}"/>',
            "Placement": f'<PropertyPlacement Px="{x}" Py="{y}" Pz="{z}" Q0="0" Q1="0" Q2="0" Q3="1"/>',
            "Shape": "shape" in one and f'<Part file="{name}.brp"/>',
            "Group": f"<LinkList>{members}</LinkList>",
            "LinkedObject": "link" in one and f'<XLink file="" name="{one["link"]}"/>'}) + "</Object>"
        views += f'<ViewProvider name="{name}">' + properties({
            "Visibility": f'<Bool value="{str(not one.get("hidden")).lower()}"/>',
            "DiffuseColor": f'<ColorList file="{name}.colors"/>'}) + "</ViewProvider>"
    return zipped({"Document.xml": f"<Document><Objects>{types}</Objects><ObjectData>{data}</ObjectData></Document>",
                   **files, "GuiDocument.xml": f"<Document><ViewProviderData>{views}</ViewProviderData></Document>"})
