# Draws on an Intel or AMD GPU, with the Mesa drivers that the image has.
services:
  farframe:
    environment:
      # Fail at once, rather than fall back to software.
      - FARFRAME_BACKEND=gpu
    devices: ["/dev/dri:/dev/dri"]
    group_add: ["${FARFRAME_RENDER_GROUP:?set it to what `stat -c %g /dev/dri/renderD128` prints}"]
