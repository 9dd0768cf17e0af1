# They link only in the build that `./dev fuzz` configures.
foreach reader : ['hostlist', 'job_list', 'sacct', 'slurm_conf', 'swf']
  executable('fuzz-' + reader, 'fuzz.c', dependencies: workloads, c_args: '-DFUZZ_TARGET=fuzz_' + reader,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
