"""Reading and writing CWP tables, and group files of `name path` lines."""

import pytest
from support import corpus, proflens
from support.tables import as_json, by, csv_rows, folded, inclusive_table

HEADER = "function,file,dso,inclusive_count,inclusive_count_fraction\n"
CLEAN = HEADER + '"f<a, b>",/x/f.c,p,1500,0.75\ng,/x/g.c,p,40,0.02\n'
PAIRS = "parent_child_functions,child_function_file,inclusive_count\n"


def rewritten(text, to="cwp-inclusive", **options):
    return proflens("convert", "-", "--to", to, input=text, **options)


def test_rows_with_one_key_add_up():
    table = corpus("cwp/inclusive_count_reference.csv").read_text()
    rows = by("function", csv_rows(rewritten(table).stdout))
    assert len(rows) == 6
    assert rows["func_g"]["file"] == "/a/b/file_g"
    assert rows["func_g"]["inclusive_count"] == "5"
    assert float(rows["func_g"]["inclusive_count_fraction"]) == pytest.approx(4.4)


def test_incomplete_rows_are_counted_and_reported():
    table = corpus("cwp/cwp_functions_file.csv").read_text()
    rows = [line.split(",") for line in table.splitlines()[1:]]
    short = sum(len(row) < 4 for row in rows)
    gapped = sum(len(row) == 4 and not row[0] for row in rows)
    result = rewritten(table)
    assert f"left out {short + gapped} of {len(rows)} rows" in result.stderr
    assert f"{gapped} with an empty field" in result.stderr
    assert f"{short} with too few fields (first on line 5)" in result.stderr
    read = csv_rows(result.stdout)
    assert by("function", read)["base::RunLoop::Run"]["inclusive_count"] == str(45766441 + 21484525)
    complete = [row for row in rows if len(row) == 4 and row[0]]
    assert sum(int(row["inclusive_count"]) for row in read) == sum(int(r[3]) for r in complete)


@pytest.mark.parametrize("missing", ["", "NULL"])
def test_a_function_without_a_file_or_module_is_kept(missing):
    rows = "memcpy,{0},libc.so,30,0.6\njitted,{0},{0},20,0.4\n"
    result = rewritten(HEADER + rows.format(missing))
    assert (result.stdout, result.stderr) == (HEADER + rows.format("[unknown]"), "")
    pairs = PAIRS + "main;;memcpy,{},30\n"
    assert rewritten(pairs.format(missing), "cwp-pairwise").stdout == pairs.format("[unknown]")


def test_a_spreadsheets_total_is_no_function():
    result = rewritten(CLEAN + "Total,,,1540,0.77\n")
    assert result.stdout == CLEAN
    assert "1 with the total of those above (first on line 4)" in result.stderr
    assert "total,[unknown],[unknown],20," in rewritten(CLEAN + "total,,,20,0.01\n").stdout


def test_decimal_pairs_add_up():
    result = rewritten(PAIRS + "a;;b,/x/../y/b.c,0.1\na;;b,/y/b.c,0.25\na;;,/c,1\n", "cwp-pairwise")
    assert result.stdout == PAIRS + "a;;b,/y/b.c,0.35\n"
    assert "left out 1 of 3 rows" in result.stderr


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Fleet, week 3\n\n" + CLEAN.replace("\ng,", "\n,,,,\ng,"),
        CLEAN.replace(HEADER, HEADER.upper().replace("_", " ")),
        "dso\tinclusive_count_fraction\tinclusive_count\tnote\tfile\tfunction\n"
        "p\t75%\t1.5E+03\t\t/x/f.c\tf<a, b>\np\t2%\t40\thot\t/x/g.c\tg\n",
        HEADER.replace(",", ";") + '"f<a, b>";"/x/f.c";p;1500;0,75\ng;/x/g.c;p;40;0,020\n',
        " function | file | dso | inclusive_count | inclusive_count_fraction\n---+---+---\n"
        " f<a, b> | /x/f.c | p | 1500 | 0.75\n g | /x/g.c | p | 40 | 0.02\n(2 rows)\n",
        "+---+\n| function | file | dso | inclusive_count | inclusive_count_fraction |\n+---+\n"
        "| f<a, b> | /x/f.c | p | 1500 | 0.75 |\n| g | /x/g.c | p | 40 | 0.02 |\n+---+\n",
    ],
)
def test_saved_tables_read_like_the_clean_one(saved):
    result = rewritten(saved)
    assert (result.stdout, result.stderr) == (CLEAN, "")


@pytest.mark.parametrize(
    "table, cause",
    [
        (HEADER, "no rows"),
        (HEADER + ",,p,1,1\n", "no row is complete"),
        (HEADER + "f<a, b>,/f.c,p,1,1\n", "2: 6 fields, but the header has 5"),
        (HEADER + '"f,/f.c,p,1,1\n', "2: a quote is misplaced"),
        (HEADER + "f,/f.c,p,-1,1\n", "2: inclusive_count is '-1'"),
        (HEADER + 'f,/f.c,p,"1,500",1\n', "may be a decimal or in thousands"),
        (HEADER + "f,/f.c,p,9e18,1\ng,/f.c,p,9e18,1\n", "3: the counts add up to more"),
        (HEADER + "f,/f.c,p,9,1e-30\n", "a total beyond 64 bits"),
        ("name,file,inclusive_count\nf,/f.c,1\n", "no column 'function'"),
        ("function,file,dso,count\nf,/f.c,p,1\n", "column 'inclusive_count'"),
        ("function,file,file,inclusive_count\n", "'file' twice"),
        (PAIRS + "a;b,/b.c,1\n", "2: 'a;b' is not PARENT;;CHILD"),
    ],
)
def test_bad_tables_are_refused(table, cause):
    result = rewritten(table, code=1)
    assert cause in result.stderr and result.stdout == ""


def test_tables_of_a_profile_and_back(tmp_path):
    stacks = {"main;-[A b];f<a, b>": 6, "main;-[A b];main": 3, "main": 1}
    profile = folded(tmp_path / "p.folded", stacks)
    inclusive = proflens("convert", profile, "--to", "cwp-inclusive").stdout
    assert inclusive == HEADER + (
        "main,[unknown],[unknown],10,1\n'-[A b],[unknown],[unknown],9,0.9\n"
        '"f<a, b>",[unknown],[unknown],6,0.6\n'
    )
    pairwise = proflens("convert", profile, "--to", "cwp-pairwise").stdout
    assert pairwise == PAIRS + (
        "main;;-[A b],[unknown],9\n\"'-[A b];;f<a, b>\",[unknown],6\n'-[A b];;main,[unknown],3\n"
    )
    assert rewritten(inclusive).stdout == inclusive
    assert rewritten(pairwise, "cwp-pairwise").stdout == pairwise


def test_a_profile_covers_its_own_tables_perfectly(tmp_path):
    profile = corpus("pprof/go-sample.pb.gz")
    for table in ("inclusive", "pairwise"):
        proflens("convert", profile, "--to", f"cwp-{table}", "-o", tmp_path / table)
    tables = ["--fleet", tmp_path / "inclusive", "--pairs", tmp_path / "pairwise"]
    (whole,) = as_json("cover", *tables, profile, "--min-share", 0, "--table", "sets")
    assert whole["covered_percent"] == pytest.approx(100)
    assert whole["extra"] == 0 and whole["distance_excess"] == pytest.approx(0)


@pytest.mark.parametrize(
    "rules",
    [
        "inner a/b\nouter /a\ninner /c\n",
        'other /My Files/x\n"inner" "a/b"\n;;\n"outer";"/a";\nother "/c d"\ninner , /c\n',
        "# by path\r\nName\tPath\r\n\r\ninner\ta/b\r\nouter   /a \r\ninner,/c\r\n",
        "Path,Group\na/b,inner\n/a,outer\n/c,inner\n",
    ],
)
def test_the_first_line_of_a_group_file_wins(tmp_path, rules):
    (tmp_path / "groups").write_text(rules)
    counts = {("f", "/a/b/f"): 50, ("g", "/a/g"): 25, ("h", "/c/h"): 15, ("i", "/i"): 10}
    fleet = inclusive_table(tmp_path / "fleet", counts)
    groups = as_json("cover", "--fleet", fleet, fleet, "--groups", tmp_path / "groups")["groups"]
    shares = {row["group"]: row["fleet_percent"] for row in groups}
    assert shares == pytest.approx({"inner": 65, "outer": 25, "other": 10})


def test_swapped_columns_without_a_header_are_named(tmp_path):
    (tmp_path / "groups").write_text("a/b inner\n")
    fleet = inclusive_table(tmp_path / "fleet", {("f", "/a/b/f"): 50})
    said = proflens("cover", "--fleet", fleet, fleet, "--groups", tmp_path / "groups").stderr
    assert "line 1 (a/b); the group and the path seem swapped" in said


def test_groups_takes_a_group_file(tmp_path):
    (tmp_path / "groups").write_text("runtime src/runtime/\n")
    profile = corpus("pprof/go-large.pb.gz")
    assert "runtime" in proflens("groups", "--rules", tmp_path / "groups", profile).stdout
    (tmp_path / "groups").write_text("a /a\nmy group /b\n")
    refusal = proflens("groups", "--rules", tmp_path / "groups", profile, code=1).stderr
    assert "2: 'my group /b' is not `name path`" in refusal


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("other, count", [("0,5", 1234), ("0.5", 1.234), ("1.000.000", 1234)])
def test_one_row_shows_the_decimal_mark_of_the_whole_file(separator, other, count):
    table = f"function|inclusive_count\nf|1.234\ng|{other}\n".replace("|", separator)
    assert float(by("function", csv_rows(rewritten(table).stdout))["f"]["inclusive_count"]) == count


@pytest.mark.parametrize("others", ["", "g\t0,5\nh\t0.5\n"])
def test_a_mark_that_stays_doubtful_is_refused(others):
    table = "function\tinclusive_count\nf\t1.500\n" + others
    assert "'1.500', which may be" in proflens("top", "-", input=table, code=1).stderr


def test_too_many_lines_above_the_header_name_the_limit():
    words = "top", "-", "--input-format=cwp-inclusive"
    assert "limit is 99 lines" in proflens(*words, input="title\n" * 100 + CLEAN, code=1).stderr


def test_the_heading_claims_no_self_weight():
    assert "accounting for 0" not in proflens("top", "-", input=CLEAN).stdout


def inclusive_shares(table):
    rows = as_json("diff", table, table)["rows"]
    return {row["name"]: row["inclusive_percent_after"] for row in rows}


def test_namesakes_in_two_modules_count_once(tmp_path):
    frames = ["10 init+0x1 (/no/liba.so)", "20 init+0x1 (/no/libb.so)", "30 main+0x1 (/no/app)"]
    stack = "".join(f"\t{frame}\n" for frame in frames)
    script = f"app 1 10.1: 90 cycles:\n{stack}\napp 1 10.2: 10 cycles:\n\t{frames[2]}\n\n"
    table = tmp_path / "table"
    table.write_text(rewritten(script).stdout)
    assert inclusive_shares(table) == {"main": 100, "init": 90}


@pytest.mark.parametrize(
    "file, count, share", [("[unknown]", 90, None), ("/i.h", 90, None), ("/i.h", 25, 50)]
)
def test_rows_of_two_modules_add_up_only_as_two_programs(tmp_path, file, count, share):
    table = tmp_path / "table"
    rows = "".join(f"init,{file},{dso},{count},{count / 100}\n" for dso in ("a.so", "b.so"))
    table.write_text(HEADER + "main,/m.c,app,100,1\n" + rows)
    assert inclusive_shares(table) == {"main": 100, "init": share}
    assert as_json("top", table)[0]["cum"] == 100


@pytest.mark.parametrize("to", ["cwp-inclusive", "callgrind"])
def test_short_names_of_a_listing_count_once(tmp_path, to):
    stacks = folded(
        tmp_path / "stacks", {"main;f<int>;g;f<char>": 40, "main;f<char>": 5, "main": 55}
    )
    proflens("convert", stacks, "--to=callgrind", "-o", tmp_path / "long")
    proflens("convert", tmp_path / "long", "--short-names", "--to", to, "-o", tmp_path / "short")
    shares = inclusive_shares(tmp_path / "short")
    assert shares["main"] == 100 and shares.get("f") in (45, None)


@pytest.mark.parametrize("column", ["event", "measure", "unit"])
def test_rows_that_count_different_things_are_not_added(column):
    table = f"function,inclusive_count,{column}\nf,5,cycles\nf,7,bytes\n"
    refusal = rewritten(table, code=1).stderr
    assert "line 3: this row counts 'bytes' and others count 'cycles'" in refusal


def test_a_quoted_field_may_have_line_breaks():
    table = 'function,note,inclusive_count\nf,"one\n\n""two"", three",5\ng,,7\n'
    rows = csv_rows(rewritten(table).stdout)
    assert {row["function"]: row["inclusive_count"] for row in rows} == {"f": "5", "g": "7"}
    unclosed = rewritten(table + 'h,"open,1\ni,,2\n', code=1).stderr
    assert "line 6: a quote is misplaced or not closed" in unclosed
