<?xml version="1.0" encoding="UTF-8"?>
<!-- The formats in farframe.thumbnailer that shared-mime-info 2.2 does not know. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/x-ply">
    <comment>PLY 3D model</comment>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="model/x-off">
    <comment>OFF 3D model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.off"/>
  </mime-type>
  <mime-type type="model/x-fbx">
    <comment>FBX 3D model</comment>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="model/vnd.collada+xml">
    <comment>Collada 3D model</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.dae"/>
  </mime-type>
  <mime-type type="application/x-amf">
    <comment>AMF 3D model</comment>
    <glob pattern="*.amf"/>
  </mime-type>
  <mime-type type="model/step">
    <comment>STEP CAD model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.step"/>
    <glob pattern="*.stp"/>
  </mime-type>
  <mime-type type="application/x-extension-fcstd">
    <comment>FreeCAD document</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.fcstd"/>
  </mime-type>
</mime-info>
