/* Reading bodies as people save them, refusing what cannot be read, and never losing a file. */
#include "tests/support/command.h"

#include <string.h>

#define HEADER "m,x,y,z,vx,vy,vz\n"
#define COPY "nbody in.csv --steps 0 --sched cpu --output end.csv"

static const char CLEAN[] = HEADER "1.5,2,3,4,5,6,7\n0,-0.25,1000,0,0,0,0.125\n";

TEST(files_as_people_save_them_read_alike)
{
    static const char *const FILES[] = {
        CLEAN,
        "\xEF\xBB\xBFm,x,y,z,vx,vy,vz\r\n1.5,2,3,4,5,6,7\r\n0,-.25,1e3,0,0,0,0.125",
        "m,x,y,z,vx,vy,vz\r1.5,2,3,4,5,6,7\r0,-0.25,1E+03,0,0,0,+0.125\r",
        "Run 4, \"final\"\n\nM;X;Y;Z;VX;VY;VZ\n1,5;2;3;4;5;6;7\n;;;;;;\n0;-0,25;1000;0;0;0;0,125\n",
        "id\tvz\tvy\tvx\tz\ty\tx\tm\nA\t7\t6\t5\t4\t3\t2\t1.5\n\t.125\t0\t0\t0\t1e3\t-.25\t0\n",
        "# m x y z vx vy vz\n  1.5   2 3 4 5 6 7\n# a remark\n  0 -0.25 1000 0 0 0 0.125  \n\n",
        "m (kg), x [m], y, z, vx, vy, vz,\n\"1.5\", 2, 3, 4, 5, 6, 7,\n0,-0.25,1000,0,0,0,0.125,\n",
        "m,x,y,z,vx,vy,vz,note\n1.5,2,3,4,5,6,7,\"two,\nlines\"\n0,-0.25,1000,0,0,0,0.125\n",
    };
    for (int i = 0; i < COUNT_OF(FILES); i++) {
        write_file("in.csv", FILES[i]);
        run_app(COPY);
        assert_string_equal(read_file("end.csv"), CLEAN);
    }
}

TEST(malformed_files_are_refused_by_line_and_cause)
{
    static const char *const CASES[][2] = {
        {"", "in.csv: the file is empty"},
        {HEADER, "in.csv: there are no bodies"},
        {"1,2,3,4,5,6,7\n", "in.csv:1: no header line names the columns m, x, y, z, vx, vy, vz"},
        {"title\nm,x,y,z,vx,vy\n1,2,3,4,5,6\n", "in.csv:2: the header has no column vz"},
        {"m,x,y,z,vx,vy,vz,X\n", "in.csv:1: two columns are named x"},
        {HEADER "1,2,3,4,5,6,7\r\n\r\n1,2,3,four,5,6,7\n", "in.csv:4: 'four' in column z is not a"},
        {HEADER "1,2,3,4,5,6\n", "in.csv:2: column vz has no value"},
        {HEADER "1,,3,4,5,6,7\n", "in.csv:2: column x has no value"},
        {HEADER "1,5,2,3,4,5,6,7\n", "in.csv:2: the row has 8 values but the header has 7"},
        {HEADER "#DIV/0!,2,3,4,5,6,7\n", "in.csv:2: '#DIV/0!' in column m is not a number"},
        {"id," HEADER "#1,1,2,3,4,5,6,7\n", "in.csv:2: the row may be data or a comment"},
        {HEADER "1,nan,3,4,5,6,7\n", "in.csv:2: 'nan' in column x is not finite"},
        {HEADER "1,1e999,3,4,5,6,7\n", "is not finite"},
        {HEADER "-1,2,3,4,5,6,7\n", "in.csv:2: the mass -1 is negative"},
        {HEADER "\"1,234\",2,3,4,5,6,7\n", "'1,234' in column m is ambiguous"},
        {"m;x;y;z;vx;vy;vz\n1,5;1.000;3;4;5;6;7\n", "'1.000' in column x has another decimal mark"},
        {"m,x,y,z,vx,vy,vz,n\n1,2,3,4,5,6,7,\"a\n1,2,3,4,5,6,7,b\n",
         "in.csv:2: a quotation is not"},
    };
    write_file("end.csv", "precious");
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        write_file("in.csv", CASES[i][0]);
        assert_int_equal(shell("$YOKE " COPY), 2);
        assert_one_line(CASES[i][1]);
        assert_string_equal(read_file("end.csv"), "precious");
    }
    write_file("clean.csv", CLEAN);
    assert_int_equal(shell("iconv -t UTF-16 clean.csv >in.csv; $YOKE " COPY), 2);
    assert_one_line("UTF-16");
    assert_int_equal(shell("(cat clean.csv; yes | tr -d '\\n') 2>&- | $YOKE nbody /dev/stdin"), 2);
    assert_one_line("a field is over");
}

TEST(a_file_of_many_blocks_comes_back_unchanged)
{
    run_app("nbody --bodies 12007 --steps 0 --sched cpu --output in.csv");
    run_app(COPY);
    assert_int_equal(shell("cmp in.csv end.csv && test $(wc -l <end.csv) = 12008"), 0);
}

TEST(no_output_replaces_what_it_cannot_restore)
{
    const char *named = "name,m,x,y,z,vx,vy,vz\nsun,1,0,0,0,0,0,0\n";
    write_file("in.csv", named);
    assert_int_equal(shell("$YOKE nbody in.csv --dt 1 --output ./in.csv"), 2);
    assert_one_line("lose its other columns");
    assert_int_equal(shell("$YOKE nbody in.csv --dt 1 --report in.csv"), 2);
    assert_one_line("--report would replace");
    assert_string_equal(read_file("in.csv"), named);
}

TEST(a_failed_write_leaves_the_old_file_and_no_other)
{
    run_app("nbody --bodies 5 --steps 0 --sched cpu");
    write_file("full/end.csv", "precious");
    assert_int_equal(shell("ulimit -f 64; $YOKE nbody --bodies 2000 --steps 0 --sched cpu --output "
                           "full/end.csv"),
                     1);
    assert_one_line("cannot write full/end.csv");
    assert_string_equal(read_file("full/end.csv"), "precious");
    assert_int_equal(shell("test \"$(ls -A full)\" = end.csv"), 0);
}

TEST(a_link_and_its_files_permissions_survive)
{
    write_file("in.csv", CLEAN);
    write_file("real.csv", "old");
    assert_int_equal(shell("chmod 640 real.csv && ln -sf real.csv end.csv"), 0);
    run_app(COPY);
    assert_string_equal(read_file("real.csv"), CLEAN);
    assert_int_equal(shell("test -L end.csv && test $(stat -c %%a real.csv) = 640"), 0);
}

TEST_MAIN(cmocka_unit_test(files_as_people_save_them_read_alike),
          cmocka_unit_test(malformed_files_are_refused_by_line_and_cause),
          cmocka_unit_test(a_file_of_many_blocks_comes_back_unchanged),
          cmocka_unit_test(no_output_replaces_what_it_cannot_restore),
          cmocka_unit_test(a_failed_write_leaves_the_old_file_and_no_other),
          cmocka_unit_test(a_link_and_its_files_permissions_survive))
