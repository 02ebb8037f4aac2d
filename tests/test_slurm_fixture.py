from tests.slurm import NODES


def test_a_step_spans_both_nodes(slurm):
    nodes = slurm.call("srun", "-N2", "--ntasks-per-node=2", "printenv", "SLURMD_NODENAME").split()
    assert sorted(nodes) == sorted(NODES * 2)


def test_a_second_step_can_join_a_running_job(slurm):
    job = slurm.submit("srun sleep 60", "-N2")
    slurm.wait_for(job, "RUNNING")
    assert slurm.call("srun", "--jobid", job, "--overlap", "-N2", "printenv", "SLURM_JOB_ID").split() == [job] * 2
