# Draws on an NVIDIA GPU. The host needs NVIDIA's driver and Container Toolkit.
services:
  farframe:
    environment:
      # Fail at once, rather than fall back to software.
      - FARFRAME_BACKEND=gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              device_ids: ["${FARFRAME_NVIDIA_GPU:-0}"]
              capabilities: [gpu, graphics]
