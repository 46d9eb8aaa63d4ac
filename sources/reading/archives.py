"""Office files are zip archives, and a small one can unpack to gigabytes."""

import io
import zipfile

from ...domain.notices import notice
from ..document import Unreadable

MAX_UNPACKED_MB = 300
MAX_MARKUP_MB = 50  # for Word and PowerPoint, whose XML is held in memory as a tree
_MB = 1_000_000


def check_archive(data: bytes, markup_mb: int = MAX_UNPACKED_MB) -> None:
    """Raises Unreadable for an Office file that is encrypted or unpacks past the limits."""
    if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(notice("files.encrypted"))
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        markup = [member for member in members if member.filename.endswith((".xml", ".rels"))]
        for group, limit in ((members, MAX_UNPACKED_MB), (markup, markup_mb)):
            if sum(member.file_size for member in group) > limit * _MB:
                raise Unreadable(notice("files.unpacks_too_large", limit=limit))
        for member in members:
            _check_declared_size(archive, member)


def _check_declared_size(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    left = member.file_size
    member.file_size += 1  # or zipfile would stop at the declared size, and hide what follows
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(notice("files.corrupt"))
    with archive.open(member) as stream:
        while block := stream.read(_MB):
            left -= len(block)
    if left:
        raise Unreadable(notice("files.corrupt"))
