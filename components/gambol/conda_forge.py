"""What pip cannot install, from conda-forge. rattler needs no conda."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from gambol.errors import InputError
from gambol.files import written_whole


def unpacked(package: str, version: str, file: str, size: str, say: Callable[[str], None]) -> Path:
    """A file of the package, which is downloaded into the user's cache folder once."""
    folder = user_cache_path("gambol") / f"{package}-{version}"
    if not folder.exists():
        say(f"Downloading {package} ({size}) to {folder}.")
        with written_whole(folder) as draft:
            try:
                asyncio.run(_download(f"{package}=={version}", draft))
            except Exception as error:  # rattler's errors share no base class.
                raise InputError(
                    f"Cannot download {package} from conda-forge: {error}. Check the network, or "
                    "install it yourself."
                ) from error
    return min(path for path in folder.rglob(file) if path.is_file())


async def _download(spec: str, prefix: Path) -> None:
    from rattler import Gateway, Platform
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    platforms = [Platform.current(), Platform("noarch")]
    found = await Gateway().query(["conda-forge"], platforms, [spec], recursive=False)
    if not (records := [record for each in found for record in each]):
        raise LookupError("it has no build for this machine")
    await download_and_extract(Client(), records[0].url, prefix, records[0].sha256)
