# A change to a texture or a parent can break a material that was not touched, so these check whole folders.
- id: horsemat
  name: horsemat validate
  description: Builds horsemat, and checks the folders in args.
  entry: horsemat validate
  language: python
  args: [.]
  pass_filenames: false
  files: &files '(?i)(\.(material\.json|matershader|glsl|png|jpe?g|tga|bmp|hdr|exr|dds|ktx2)|horsemat\.toml|pyproject\.toml)$'
- id: horsemat-installed
  name: horsemat validate
  description: The same, with the horsemat that is on the PATH.
  entry: horsemat validate
  language: system
  args: [.]
  pass_filenames: false
  files: *files
