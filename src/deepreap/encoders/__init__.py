"""From a photograph to features: backbones, their runtime, pooling and the cache."""
