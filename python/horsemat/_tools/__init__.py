"""The batch tools: validate, convert, thumbnails, diff, gallery, bake, compile and cook."""
