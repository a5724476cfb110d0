/* `spawn_loop PROGRAM DIRECTORY COUNT [ARGUMENT]...` starts PROGRAM on 0.in, 1.in, ... from two
   threads and discards its output: the least that any judge could do. It gets the arguments in turn. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static char **arguments;
static int extra;
static atomic_int next;

static void *work(void *unused) {
    char path[4096], *argv[] = {arguments[1], NULL, NULL}, *environment[] = {NULL};
    for (int index; (index = next++) < atoi(arguments[3]);) {
        snprintf(path, sizeof path, "%s/%d.in", arguments[2], index);
        if (extra) argv[1] = arguments[4 + index % extra];
        posix_spawn_file_actions_t streams;
        posix_spawn_file_actions_init(&streams);
        posix_spawn_file_actions_addopen(&streams, 0, path, O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
        pid_t child;
        int status;
        if (posix_spawn(&child, argv[0], &streams, NULL, argv, environment)) exit(1);
        if (waitpid(child, &status, 0) < 0 || status) exit(1);
        posix_spawn_file_actions_destroy(&streams);
    }
    return unused;
}

int main(int argc, char **argv) {
    if (argc < 4) return 2;
    arguments = argv;
    extra = argc - 4;
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    return pthread_join(other, NULL);
}
