import resource

from newsroom import call_with_stack_space

CALLS = 200


def page_faults_at(depth):
    if depth:
        return page_faults_at(depth - 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(CALLS):
        (lambda: None)()
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def test_at_no_depth_does_each_call_map_memory():
    def worst():  # the least of three, since other threads fault too
        return max(min(page_faults_at(depth) for _ in range(3)) for depth in range(400))

    assert call_with_stack_space(worst) < CALLS / 2
