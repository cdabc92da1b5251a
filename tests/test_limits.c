/* Control groups, on made-up /proc and /sys trees. */
#include "runtime/limits.h"
#include "tests/support/testing.h"

#include <limits.h>

TEST(without_groups_only_free_memory_limits)
{
    write_file("bare/proc/meminfo", "MemTotal: 900 kB\nMemAvailable:     500 kB\n");
    const struct limits limits = limits_read("bare");
    assert_int_equal(limits.cores, INT_MAX);
    assert_int_equal(limits.memory, 512000);
}

TEST(the_tightest_group_on_the_way_up_counts)
{
    write_file("two/proc/meminfo", "MemAvailable: 1000000 kB\n");
    write_file("two/proc/self/cgroup", "0::/jobs/mine\n");
    write_file("two/sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
    write_file("two/sys/fs/cgroup/jobs/mine/memory.max", "4096\n");
    write_file("two/sys/fs/cgroup/jobs/cpu.max", "350000 100000\n");
    write_file("two/sys/fs/cgroup/jobs/memory.max", "max\n");
    const struct limits limits = limits_read("two");
    assert_int_equal(limits.cores, 3);
    assert_int_equal(limits.memory, 4096);
}

TEST(a_container_with_old_groups_and_half_a_core_gets_one)
{
    write_file("one/proc/self/cgroup", "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n");
    write_file("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    write_file("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_file("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n");
    const struct limits limits = limits_read("one");
    assert_int_equal(limits.cores, 1);
    assert_int_equal(limits.memory, 8192);
}

TEST_MAIN(cmocka_unit_test(without_groups_only_free_memory_limits),
          cmocka_unit_test(the_tightest_group_on_the_way_up_counts),
          cmocka_unit_test(a_container_with_old_groups_and_half_a_core_gets_one))
