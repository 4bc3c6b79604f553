farframe_component(. USES scene image)
