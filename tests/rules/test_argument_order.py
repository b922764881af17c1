"""`argument-order`. tests/recorded/programs/argument-order-variants.cu compares its fixes with NVIDIA's results."""

import pytest
from portfix_codemods.language.argument_order import ArgumentOrder

from portfix.testing import run

DECLARED = """
#include <random>
int state, other_state;
int next() { return ++state; }
int next_of_another() { return ++other_state; }
int current() { return state; }
float scaled() { return next() * 0.5f; }
int step(int& seed) { return seed += 3; }
int copy(int seed) { return seed += 3; }
int read(std::istream& in) { int value; in >> value; return value; }
int* table() { static int* made; if (!made) made = new int[next()]; return made; }
struct Stack {
  std::vector<int> items;
  int pop() { int top = items.back(); items.pop_back(); return top; }
};
struct Counter { int count; int operator()() { return count++; } };
struct Pair { Pair(int, int); };
void take(int, int);
void look(int, const int&);
#define DRAW(limit) (rand() % (limit))
#define TWICE(a, b) ((a) + (b))
"""
LOCALS = "int a, b, v[9]; Stack one, two; Counter counter; std::mt19937 engine; std::normal_distribution<> normal;"


def outcome(statement, file="unit.cu"):
    return run([ArgumentOrder], {file: f"{DECLARED}void f(std::istream& in) {{\n  {LOCALS}\n  {statement}\n}}\n"})


@pytest.mark.parametrize(
    "statement",
    [
        "take(next(), scaled());",
        "take(current(), next());",
        "take(next(), state);",
        "take(step(a), step(a));",
        "take(read(in), read(in));",
        "take(one.pop(), one.pop());",
        "take(counter(), counter());",
        "take(normal(engine), normal(engine));",
        "take(DRAW(2), DRAW(3));",
        "take(a, v[a++]);",
        "auto draw = [&] { return a++; }; take(draw(), draw());",
        "auto draw = std::bind(normal, engine); take(draw(), draw());",
        "Pair pair(next(), next());",
        "Pair pair(step(a), step(a));",
        "Pair pair(v[a++], v[a++]);",
        "Pair pair(normal(engine), normal(engine));",
        "k<<<next(), next()>>>(0);",
        "while (a) a = TWICE(1, make_int2(next(), next()).x);",
    ],
)
def test_arguments_that_interfere_are_fixed_for_good(statement):
    result = outcome(statement)
    assert len(result.findings) == 1
    assert not result.left


@pytest.mark.parametrize(
    "statement",
    [
        "take(next(), next_of_another());",
        "take(current(), current());",
        "take(step(a), step(b));",
        "take(copy(a), copy(a));",
        "take(one.pop(), two.pop());",
        "take(*table(), *table());",
        "take(a++, a);",
        "take(unknown(), unknown());",
        "take(sizeof(next()), next());",
        "look(step(a), a);",
        "a = TWICE(next(), next());",
        "a = next() - next();",
        "std::cout << next() << next();",
    ],
)
def test_other_arguments_are_left_alone(statement):
    assert not outcome(statement).findings


@pytest.mark.parametrize("file", ["unit.cpp", "unit.hip"])
def test_only_sources_that_change_their_compiler_count(file):
    assert not outcome("take(next(), next());", file).findings


def test_a_function_is_followed_into_the_file_that_defines_it():
    files = {
        "draw.h": "float draw();\n",
        "draw.cpp": '#include "draw.h"\nfloat draw() { return drand48(); }\n',
        "unit.cu": '#include "draw.h"\nfloat2 point() { return make_float2(draw(), draw()); }\n',
    }
    assert (
        "auto&& argument_1 = draw(); return make_float2(draw(), argument_1);"
        in run([ArgumentOrder], files).files["unit.cu"]
    )


@pytest.mark.parametrize(
    ("statement", "fixed"),
    [
        ("if (a) take(next(), next());", "if (a) { auto&& argument_1 = next(); take(next(), argument_1); }"),
        ("a = next() + make_int2(next(), next()).x;", "a = next() + [&] { auto&& argument_1 = next();"),
        ("static int2 p = make_int2(next(), next());", "static int2 p = [&] {"),
        ("int argument_1; take(next(), next());", "take(next(), argument_2);"),
    ],
)
def test_a_fix_moves_nothing_past_what_it_depends_on(statement, fixed):
    assert fixed in outcome(statement).files["unit.cu"]


def test_a_pointer_into_a_temporary_is_not_moved_away_from_it():
    assert outcome("puts2(std::to_string(next()).c_str(), std::to_string(next()).c_str());").left


@pytest.mark.parametrize(("kind", "count"), [("std::istream", 1), ("Unseen", 0)])
def test_read_changes_only_a_stream(kind, count):
    code = f"void load({kind}& data, char* a, char* b) {{ use(data.read(a, 4), data.read(b, 4)); }}\n"
    assert len(run(ArgumentOrder, code).findings) == count


def test_a_pack_of_calls_is_reported():
    assert outcome("take(step(seeds)...);").left
