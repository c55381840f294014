:- module(test_files, []).
:- use_module(library(filesex)).
:- use_module(library(plunit)).
:- use_module(library(process)).
:- use_module(library(readutil)).
:- use_module(library(time)).
:- use_module('../../prolog/behavior_trees/core/files').

:- meta_predicate with_old_file(-, 0).

% Calls Goal in a new directory, where File holds "old".
with_old_file(File, Goal) :-
    tmp_file(files, Directory),
    directory_file_path(Directory, 'old.txt', File),
    setup_call_cleanup(make_directory(Directory),
                       ( save(File, old), once(Goal) ),
                       delete_directory_and_contents(Directory)).

save(File, Text) :-
    write_whole_file(File, [], Out, write(Out, Text)).

beside(File, Name, Path) :-
    file_directory_name(File, Directory),
    directory_file_path(Directory, Name, Path).

% Contents has Name-Text for each file in the directory of File.
contents(File, Contents) :-
    file_directory_name(File, Directory),
    findall(Name-Text,
            ( directory_member(Directory, Path, []),
              file_base_name(Path, Name),
              read_file_to_string(Path, Text, [])
            ),
            Unsorted),
    msort(Unsorted, Contents).

% Runs Goal in another Prolog. Script is a shell command in which "$@" starts that Prolog.
in_shell(Script, Goal, Output) :-
    current_prolog_flag(executable, Prolog),
    module_property(bt_core_files, file(Library)),
    format(atom(Text), '~q', [(use_module(Library), Goal)]),
    process_create(path(sh), ['-c', Script, sh, Prolog, '-q', '-g', Text, '-t', halt],
                   [stdout(pipe(Out))]),
    call_cleanup(read_string(Out, _, Output), close(Out)).

:- begin_tests(files).

test(replaces_the_file, Contents == ['old.txt'-"new"]) :-
    with_old_file(File, ( save(File, new), contents(File, Contents) )).

test(a_goal_that_does_not_finish_changes_nothing,
     [ forall(member(End, [fail, throw(oops), call_with_time_limit(0.01, sleep(60))])),
       Contents == ['old.txt'-"old"]
     ]) :-
    with_old_file(File,
                  ( beside(File, 'new.txt', New),
                    forall(member(Path, [File, New]),
                           \+ catch(write_whole_file(Path, [], Out,
                                                     ( write(Out, half), flush_output(Out), End )),
                                    _, fail)),
                    contents(File, Contents)
                  )).

test(a_full_disk_changes_nothing, Output-Contents == "refused\n"-['old.txt'-"old"]) :-
    with_old_file(File,
                  ( in_shell('ulimit -f 4; "$@"',
                             catch(write_whole_file(File, [], Out, tab(Out, 100_000)),
                                   error(io_error(write, File), _), writeln(refused)),
                             Output),
                    contents(File, Contents)
                  )).

test(a_write_error_names_the_file,
     [condition(access_file('/dev/full', exist)), error(io_error(write, '/dev/full'))]) :-
    save('/dev/full', text).

test(a_missing_directory_is_the_error_of_open,
     error(existence_error(source_sink, '/no/such/directory/file'))) :-
    save('/no/such/directory/file', text).

test(a_link_stays, Contents == [link-"new", 'old.txt'-"new"]) :-
    with_old_file(File,
                  ( beside(File, link, Link),
                    link_file('old.txt', Link, symbolic),
                    save(Link, new),
                    read_link(Link, 'old.txt', _),
                    contents(File, Contents)
                  )).

test(permissions_stay) :-
    with_old_file(File, ( chmod(File, 0o700), save(File, new), access_file(File, execute) )).

test(standard_output_is_written_and_not_replaced, Contents == ['old.txt'-"new, more"]) :-
    with_old_file(File,
                  ( format(atom(Script), '{ "$@"; printf ", more"; } >> "~w"', [File]),
                    in_shell(Script, write_whole_file('/dev/stdout', [], Out, write(Out, new)), _),
                    contents(File, Contents)
                  )).

:- end_tests(files).
