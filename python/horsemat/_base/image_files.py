"""The kinds of image file, by their names and by their first bytes."""

NATIVE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".hdr", ".exr", ".dds", ".ktx2")
"""The files that the C library decodes by itself, but for some kinds of EXR and KTX2."""

IMAGE_SUFFIXES = (*NATIVE_SUFFIXES, ".tif", ".tiff", ".gif", ".webp", ".avif", ".psd", ".psb")

THUMBNAIL_FORMATS = ("png", "jpg", "jpeg", "webp", "exr", "gif")

UNDECODABLE_SUFFIXES = (
    *(
        ".jxl",
        ".heic",
        ".heif",
        ".jp2",
        ".jxr",
        ".jfif",
        ".svg",
        ".xcf",
        ".kra",
        ".ora",
        ".dng",
        ".dpx",
        ".cin",
    ),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".pcx", ".pic", ".iff", ".sgi", ".rgb", ".rgba", ".qoi"),
    *(".tx", ".tex", ".rat", ".ptx", ".ktx", ".basis", ".astc", ".pvr", ".crn", ".vtf", ".blp", ".sbsar"),
)
"""Images that no texture set is made of. A report names them, so that none goes missing with no word."""

LFS_SIGNATURE = b"version https://git-lfs"
"""What a file starts with while Git LFS has not fetched it."""

_SIGNATURES = {
    b"\x89PNG": ".png",
    b"\xff\xd8\xff": ".jpg",
    b"#?": ".hdr",
    b"v/1\x01": ".exr",
    b"BM": ".bmp",
    b"DDS ": ".dds",
    b"\xabKTX 20": ".ktx2",
    b"II*": ".tif",
    b"MM\0*": ".tif",
    b"II+": ".tif",
    b"MM\0+": ".tif",
    b"8BPS": ".psd",
    b"GIF8": ".gif",
    b"RIFF": ".webp",
}


def sniff_suffix(head: bytes, name: str) -> str | None:
    """Tell an image's true suffix from its first 32 bytes. TGA has no signature, so it goes by the name."""
    for signature, suffix in _SIGNATURES.items():
        if head.startswith(signature):
            return suffix
    if head[4:8] == b"ftyp" and (b"avif" in head or b"avis" in head):
        return ".avif"
    is_tga = head and name.lower().endswith(".tga") and not head.startswith(LFS_SIGNATURE)
    return ".tga" if is_tga else None
