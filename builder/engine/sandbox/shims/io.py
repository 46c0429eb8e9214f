from typing import Any


class _Buffer:
    empty: Any
    newline_mark: Any

    def __init__(self, initial: Any = None, newline: str | None = "\n") -> None:
        self.newline = newline
        initial = self._translated(initial or self.empty)
        self.pieces, self.size, self.place = [initial], len(initial), 0

    def _translated(self, data: Any) -> Any:
        if self.newline is None:
            return data.replace("\r\n", "\n").replace("\r", "\n")
        return data.replace("\n", self.newline) if self.newline in ("\r", "\r\n") else data

    def getvalue(self) -> Any:
        self.pieces = [self.empty.join(self.pieces)] if len(self.pieces) > 1 else self.pieces
        return self.pieces[0]

    def write(self, data: Any) -> int:
        data = self._translated(data)
        if self.place == self.size:
            self.pieces.append(self.empty + data)
        else:
            value = self.getvalue()
            self.pieces = [value[: self.place] + data + value[self.place + len(data) :]]
        self.place += len(data)
        self.size = max(self.size, self.place)
        return len(data)

    def read(self, size: int = -1) -> Any:
        data = self.getvalue()[self.place : None if size < 0 else self.place + size]
        self.place += len(data)
        return data

    def readline(self) -> Any:
        value, mark = self.getvalue(), self.newline if self.newline in ("\r", "\r\n") else self.newline_mark
        found = value.find(mark, self.place)
        end = self.size if found < 0 else found + len(mark)
        if self.newline == "":  # a lone carriage return ends a line too
            found = value.find("\r", self.place, end)
            end = end if found < 0 or value[found : found + 2] == "\r\n" else found + 1
        return self.read(end - self.place)

    def readlines(self) -> list[Any]:
        return list(self)

    def seek(self, offset: int, whence: int = 0) -> int:
        self.place = min(self.size, (0, self.place, self.size)[whence] + offset)
        return self.place

    def tell(self) -> int:
        return self.place

    def truncate(self, size: int | None = None) -> int:
        self.pieces = [self.getvalue()[: self.place if size is None else size]]
        self.size = len(self.pieces[0])
        self.place = min(self.place, self.size)
        return self.size

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        pass


class StringIO(_Buffer):
    empty = ""
    newline_mark = "\n"


class BytesIO(_Buffer):
    empty = b""
    newline_mark = b"\n"
