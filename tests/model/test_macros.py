"""Macros are really expanded, within limits, before a compiler sees them."""

import random
import re
import shutil
import subprocess

import pytest

import horsemat as hm
from helpers import codes, write

STATEMENT_TOKENS = 16000


def shader(common, rest="Surface { }"):
    return write("s.matershader", f"Common {{\n{common}\n}}\n{rest}")


def refusal(call):
    with pytest.raises(hm.InputError) as caught:
        call()
    (found,) = caught.value.diagnostics
    return found


def doubling(pattern, first="1.0", levels=18):
    """M18 has 2^18 copies of `first`: past the limits, but no harm to a compiler that did get it."""
    lines = (f"#define M{n + 1} {pattern.replace('@', str(n))}\n" for n in range(levels))
    return f"#define M0 {first}\n{''.join(lines)}"


BOMB = doubling("M@+M@")
CAT = "#define CAT(a, b) a##b\n"
BOMBS = {
    "pasted": "".join(f"#define C{n}(a, b) a##b\n" for n in range(18))
    + doubling("(C@(M,@)+C@(M,@))")
    + "float a = M18;",
    "passed": "#define D(x) x+x\n#define T(f, x) f(f(f(x)))\nfloat a = "
    + "T(D, " * 6
    + "1.0"
    + ")" * 6
    + ";",
    "redefined": f"#define A 1.0\n{BOMB}#undef A\n#define A M18\nfloat a = A;",
    "continued": BOMB.replace("define", "def\\\nine") + "float a = M\\\n18;",
    "no output": doubling("M@ M@", first="", levels=22) + "M22",
    "long name": CAT + "#define D(x) CAT(x, x)\nfloat " + "D(" * 24 + "a" + ")" * 24 + ";",
    "many statements": doubling("M@ M@", first=";", levels=17) + "M17 " * 40,
    "brackets": "#define O ((((((((((\nfloat a = " + "O " * 11,
    "deep": doubling("M@", levels=1100) + "float a = M1100;",
    "condition": doubling("M@+M@", first="1") + "#if 0\n#endif\n#if M18",
    "second condition": doubling("M@+M@", first="1") + "#if 0\n#elif M18",
    "extension": f"{BOMB}#ifdef GL_ARB_gpu_shader5\n#define A M18\n#endif\nfloat a = A;",
    "no extension": f"{BOMB}#if !GL_ARB_gpu_shader5\n#define A M18\n#endif\nfloat a = A;",
    "version": f"{BOMB}#if __VERSION__ == 330\n#define A M18\n#endif\nfloat a = A;",
    "overflow": f"{BOMB}#if 2147483647 + 1 < 0\n#define A M18\n#endif\nfloat a = A;",
    "unused argument": f"{BOMB}#define FIRST(a, b) a\nfloat a = FIRST(1.0, M18);",
    "own name": "#define A A+A\n#define I(x) x\nfloat a = " + "I(" * 18 + "A" + ")" * 18 + ";",
    "wrong count": f"{BOMB}#define F(x)\nfloat a = F(1, M18);",
    "after a number": f"{BOMB}float a = 1M18;",
    "after a string": f'{BOMB}#define Q "/*"\nfloat a = M18; // */',
    "after a comment": f"{BOMB}// \\\nfloat a = M18;",
    "expanded operand": f"{BOMB}{CAT}#define N M\nfloat a = CAT(N, 18);",
}


@pytest.mark.parametrize("name", BOMBS)
def test_an_expansion_past_a_limit_is_refused_at_its_use(name):
    text = BOMBS[name]
    found = refusal(lambda: hm.Shader(shader(text + "\n#endif" * ("condition" in name))))
    assert (found.code, found.file, found.line) == (
        "limit-exceeded",
        "s.matershader",
        text.count("\n") + 2 - (name == "continued"),
    )


@pytest.mark.parametrize(
    "text",
    [
        f"{BOMB}#if 0\nfloat a = M18;\n#endif",
        f"{BOMB}#undef M17\n#define M17 1.0\nfloat a = M18;",
        f"{BOMB}#if defined(M18) && !defined GL_ES\nfloat a = M3; /* M18 */\n#endif",
        "const float A = 1.0;\n#define A (A + A)\n#define I(x) x\nfloat a = I(I(I(A)));",
        CAT + "float CAT(a, __LINE__) = 1.0;",
        "".join(f"#ifdef GL_X{n}\n#extension GL_X{n} : enable\n#endif\n" for n in range(40)),
        "".join(f"#ifdef GL_X{n}\n#define HAS_{n}\n#endif\n" for n in range(8)),
    ],
    ids=range(7),
)
def test_only_what_is_really_expanded_counts(text):
    hm.Shader(shader(text)).check()


def test_a_block_of_statements_has_all_its_brackets():
    def nested(count):
        return hm.Shader(shader("", f"Surface {{ surface.ao = {'(' * count}1.0{')' * count}; }}"))

    nested(100)
    assert refusal(lambda: nested(101)).code == "limit-exceeded"


def test_each_variant_is_checked_on_every_way_to_a_compiler():
    path = shader(BOMB, "Keywords { K }\nSurface {\n#ifdef K\nsurface.ao = M18;\n#endif\n}")
    loaded = hm.Shader(path)
    assert loaded.compile("spirv")
    material = write("m.material.json", {"shader": path.name, "keywords": ["K"]})
    for call in (lambda: loaded.compile("spirv", keywords=["K"]), lambda: hm.render(material, size=8)):
        found = refusal(call)
        assert (found.code, found.source_line, found.column) == ("limit-exceeded", "surface.ao = M18;", 14)
    assert "limit-exceeded" in codes(hm.validate(material))


def test_code_for_vulkan_is_checked_as_vulkan_sees_it():
    loaded = hm.Shader(shader(f"{BOMB}#if VULKAN >= 100\nfloat a = M18;\n#endif"))
    assert refusal(lambda: loaded.compile("spirv")).code == "limit-exceeded"


@pytest.mark.parametrize("text", ["#defineA 1", "#define F(x", "#define F(x) x\nF(\n#undef F\n)", "#else"])
def test_a_directive_that_compilers_would_read_in_different_ways_is_refused(text):
    assert refusal(lambda: hm.Shader(shader(text))).code == "shader-compile"


def random_program(rng):
    """Definitions, conditions and one expression, whose expansion has no comma or semicolon."""
    arities = {f"m{n}": rng.choice([None, None, 1, 2]) for n in range(6)}

    def terms(words, depth):
        parts = []
        for _ in range(rng.randint(1, 2)):
            name = rng.choice([*arities, *words, *words, "x", "7"])
            count = arities.get(name)
            if count and depth:
                name += f"({', '.join(terms(words, depth - 1) for _ in range(count))})"
            elif count:
                name = "y"
            elif name in arities and rng.random() < 0.3:
                name = f"CAT(m, {name[1]})"
            elif depth and rng.random() < 0.2:
                name = f"APPLY(TWICE, {terms(words, depth - 1)})"
            parts.append(name)
        return " + ".join(parts)

    def definition(name):
        words = ["a", "b"][: arities[name] or 0]
        return f"#define {name}{'(' + ', '.join(words) + ')' if words else ''} \\\n{terms(words, 1)}\n"

    def condition(depth):
        if not depth:
            return rng.choice(
                ["0", "1", "3", "010", "0x1f", "-2", "~5", "!2", "defined m1", "defined(q)", "q"]
            )
        operator = rng.choice(["+", "-", "*", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"])
        return rng.choice(["({} {} {})", "{} {} {}"]).format(
            condition(depth - 1), operator, condition(depth - 1)
        )

    text = CAT + "#define TWICE(a) a + a\n#define APPLY(f, a) f(a)\n" + "".join(map(definition, arities))
    for name in rng.sample(list(arities), 3):
        branches = [f"#undef {name}\n{definition(name)}" for _ in range(3)]
        text += f"#if {condition(2)}\n{branches[0]}#elif {condition(2)}\n{branches[1]}#else\n{branches[2]}#endif\n"
    return text, terms([], 2)


def preprocessed(command, text):
    done = subprocess.run(
        [*command, write("a.frag", text)], capture_output=True, text=True, check=True, timeout=60
    )
    return re.findall(r"\w+|\S", done.stdout.partition("START")[2])


@pytest.mark.skipif(not (shutil.which("cpp") and shutil.which("glslangValidator")), reason="needs both")
@pytest.mark.unsanitized
@pytest.mark.slow
def test_a_statement_has_as_many_tokens_as_cpp_or_glslang_gives_it_whichever_is_more():
    rng = random.Random(0)
    for _ in range(40):
        definitions, use = random_program(rng)
        text = f"{definitions}START {use}\n"
        expansions = [
            preprocessed(["cpp", "-P", "-undef"], text),
            preprocessed(["glslangValidator", "-E"], f"#version 450\n{text}"),
        ]
        room = STATEMENT_TOKENS - 1 - max(map(len, expansions))
        if room < 0 or any("," in each for each in expansions):
            continue
        hm.Shader(shader(f"{definitions};{'z ' * room}{use};"))
        with pytest.raises(hm.InputError, match="too long"):
            hm.Shader(shader(f"{definitions};{'z ' * (room + 1)}{use};"))
