"""Finds what Microsoft's FXC refuses as not completely initialised (X3508, X4000), in HLSL from SPIRV-Cross.

That has one statement or brace on each line. A variable that is declared with no value, and an `out` parameter, must
be wholly assigned on every path before it is read or passed as `inout`. An `out` parameter must be so at each return.
"""

import itertools
import re

DECLARATION = re.compile(r"(?!return\b)(\w+) (\w+)((?:\[\d+\])*);")
SIGNATURE = re.compile(r"\w+ (\w+)\((.*)\)")
PATH = r"\w+(?:\.\w+|\[\d+\])*"
ASSIGNMENT = re.compile(rf"({PATH}) = (.*);")


def parse(lines):
    """Nest lines by their braces."""
    block = []
    for line in lines:
        if line in ("}", "};") or line.startswith("} while"):
            break
        block.append(parse(lines) if line == "{" else line)
    return block


class Flow:
    def __init__(self, source):
        self.structs, self.faults = {}, []
        self.outs = {"GetDimensions": [1, 2, 3, 4]}  # the positions of each function's `out` parameters
        top = parse(iter(filter(None, map(str.strip, source.splitlines()))))
        for head, body in itertools.pairwise(top):
            if not isinstance(head, str) or not isinstance(body, list):
                continue
            if head.startswith("struct "):
                members = (re.sub(r" : \w+|^(\w+ )+(?=\w+ \w)", "", line) for line in body)
                self.structs[head.split()[1]] = [DECLARATION.fullmatch(each).groups() for each in members]
            elif signature := SIGNATURE.fullmatch(head):
                self.function(*signature.groups(), body)

    def parts(self, kind, path, extents=""):
        """List the scalars or matrices that a variable is made of."""
        if extents:
            count, rest = re.fullmatch(r"\[(\d+)\](.*)", extents).groups()
            return {part for i in range(int(count)) for part in self.parts(kind, f"{path}[{i}]", rest)}
        if kind in self.structs:
            return {part for k, name, e in self.structs[kind] for part in self.parts(k, f"{path}.{name}", e)}
        vector = re.fullmatch(r"[a-z]+([234])", kind)
        return {f"{path}.{axis}" for axis in "xyzw"[: int(vector[1])]} if vector else {path}

    def function(self, name, parameters, body):
        self.name, self.required = name, set()
        listed = [each.split() for each in parameters.split(", ")]
        self.outs[name] = [index for index, words in enumerate(listed) if words[:1] == ["out"]]
        for index in self.outs[name]:
            self.required |= self.parts(*DECLARATION.fullmatch(" ".join(listed[index][1:]) + ";").groups())
        self.block([*body, "return;"], set(self.required))

    @staticmethod
    def within(path, unset):
        swizzle = re.fullmatch(r"(.*)\.([xyzw]+)", path)
        paths = [path, *(f"{swizzle[1]}.{axis}" for axis in swizzle[2])] if swizzle else [path]
        return {part for part in unset for each in paths if re.match(rf"{re.escape(each)}($|[.\[])", part)}

    def statement(self, line, unset):
        """Return what is still unset after it."""
        if declaration := DECLARATION.fullmatch(line):
            return unset | self.parts(*declaration.groups())
        line = re.sub(r"\buint\((\w+)\)", r"\1", line)  # so that a call's arguments hold no brackets
        assignment = ASSIGNMENT.fullmatch(line)
        written, read = ([assignment[1]], assignment[2]) if assignment else ([], line)
        for call in re.finditer(r"(\w+)\(([\w., ]*)\)", read):
            arguments = call[2].split(", ")
            outs = self.outs.get(call[1], [])
            written += [each for index, each in enumerate(arguments) if index in outs]
            inputs = [each for index, each in enumerate(arguments) if index not in outs]
            read = read.replace(call[0], f"({', '.join(inputs)})")
        reads = re.findall(rf"(?<![.\w]){PATH}", read) if unset else []
        self.faults += [f"{self.name} reads {path}" for path in reads if self.within(path, unset)]
        if line.startswith("return"):
            self.faults += [f"{self.name} leaves {part}" for part in sorted(unset & self.required)]
            return set()
        return unset.difference(*(self.within(path, unset) for path in written))

    def block(self, items, unset):
        skipped = taken = unset  # what is unset if the last `if` is not taken, and if it is
        for before, item in itertools.pairwise([None, *items]):
            if isinstance(item, str):
                unset = self.statement(item, unset)
            elif before == "else":
                unset = taken | self.block(item, skipped)
            else:  # a branch or a loop, which may not run
                skipped, taken = unset, self.block(item, unset)
                unset = skipped | taken
        return unset


def uninitialised(source):
    return Flow(source).faults
