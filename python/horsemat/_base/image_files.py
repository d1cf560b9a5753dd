"""Recognising image formats by their suffixes and their first bytes."""

NATIVE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".hdr", ".exr", ".dds", ".ktx2")
"""The formats that the C library decodes by itself, except for some kinds of EXR and KTX2."""

IMAGE_SUFFIXES = (*NATIVE_SUFFIXES, ".tif", ".tiff", ".gif", ".webp", ".avif", ".psd", ".psb")

THUMBNAIL_FORMATS = ("png", "jpg", "jpeg", "webp", "exr", "gif")

UNDECODABLE_SUFFIXES = (
    *(".jxl", ".heic", ".heif", ".jp2", ".jxr", ".jfif", ".dng", ".dpx", ".cin"),
    *(".svg", ".xcf", ".kra", ".ora"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".pcx", ".pic", ".iff", ".sgi", ".rgb", ".rgba", ".qoi"),
    *(".tx", ".tex", ".rat", ".ptx", ".ktx", ".basis", ".astc", ".pvr", ".crn", ".vtf", ".blp", ".sbsar"),
)
"""Image formats that horsemat cannot read. Reports list such files, so that none is skipped silently."""

LFS_SIGNATURE = b"version https://git-lfs"
"""The start of a Git LFS pointer, which stands in for a file that has not been fetched."""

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
    """Detect an image's format from its first 32 bytes, and return its suffix. TGA is recognised only by `name`."""
    for signature, suffix in _SIGNATURES.items():
        if head.startswith(signature):
            return suffix
    if head[4:8] == b"ftyp" and (b"avif" in head or b"avis" in head):
        return ".avif"
    is_tga = head and name.lower().endswith(".tga") and not head.startswith(LFS_SIGNATURE)
    return ".tga" if is_tga else None
