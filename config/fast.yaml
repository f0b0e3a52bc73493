# The saved model without its fine pass and patch head: about half the time, but it misses
# more small lesions. The paper's stages are the same as by default.
patch_head:
  size: null
