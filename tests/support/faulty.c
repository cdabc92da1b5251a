/* A program, guarded as the command is, whose GPU kernel makes an illegal access. */
#include "apps/common/guard.h"
#include "tests/support/codelets.h"

static yoke_status run(void)
{
    static yoke_runtime *runtime;
    yoke_domain *domain = nullptr;
    yoke_array *array = nullptr;
    YOKE_TRY(yoke_start(&(yoke_options){.scheduler = "gpu"}, &runtime));
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 8}, &domain));
    YOKE_TRY(yoke_array_create(domain, sizeof(uint64_t), &array));
    YOKE_TRY(yoke_submit(
        &(yoke_task){&test_codelets[FAULT], {array}, &(struct test_args){.kind = FAULT}}));
    return yoke_wait(runtime);
}

int main(void)
{
    guard_start();
    if (run() == YOKE_OK)
        return 0;
    guard_say(yoke_error());
    return 1;
}
