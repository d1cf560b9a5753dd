site_name: horsemat
site_description: Convert, validate and render material libraries, with no display and no GPU
site_dir: build/site
strict: true
validation: { omitted_files: warn, unrecognized_links: warn, anchors: warn }
hooks: [tools/site_hooks.py]
not_in_nav: /source/
extra_css: [site.css]

theme:
  name: material
  font: false # so that the site loads nothing from other hosts
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]

nav:
  - Home: index.md
  - Guides:
      - guides/installing.md
      - guides/validating.md
      - guides/converting.md
      - guides/syncing.md
      - guides/thumbnails.md
      - guides/comparing.md
      - guides/catalogue.md
      - guides/gallery.md
      - guides/python.md
      - guides/editing.md
      - guides/graphs.md
      - guides/baking.md
      - guides/godot.md
      - guides/unity.md
      - guides/unreal-web-blender.md
      - guides/cooking.md
      - guides/exporting-shaders.md
      - guides/c.md
      - guides/embedding.md
  - Reference:
      - reference/command-line.md
      - reference/commands.md
      - reference/python-api.md
      - reference/c-api.md
      - reference/material-files.md
      - reference/built-in-shaders.md
      - reference/shader-language.md
      - reference/render-options.md
      - reference/camera.md
      - reference/backends.md
      - reference/checks.md
      - reference/diagnostics.md
      - reference/formats.md
      - reference/texture-sets.md
      - reference/materialx-and-usd.md
      - reference/gltf-models.md
      - reference/usd-models.md
      - reference/cooked-folders.md
      - reference/limits.md
      - reference/compatibility.md
      - changelog.md
  - Internals:
      - internals/shading.md
      - internals/layers.md
      - internals/performance.md
      - internals/accuracy.md
      - internals/architecture.md
      - internals/decisions.md
      - internals/contributing.md
