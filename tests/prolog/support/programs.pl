:- module(bt_test_programs,
          [ run_program/5,              % +Program, +Arguments, +Options, -Status, -Printed
            must_run/2,                 % +Program, +Arguments
            checkout_file/2,            % +Relative, -Path
            new_folder/1                % -Folder
          ]).
:- use_module(library(process), [process_create/3, process_wait/2]).

/** <module> Run other programs from a test */

%!  run_program(+Program, +Arguments:list, +Options:list, -Status, -Printed:string) is det.
%
%   Printed is what Program writes to its output and its error stream. Options go to
%   process_create/3.

run_program(Program, Arguments, Options, Status, Printed) :-
    process_create(Program, Arguments,
                   [stdin(null), stdout(pipe(Out)), stderr(pipe(Out)), process(Process)|Options]),
    call_cleanup(read_string(Out, _, Printed), close(Out)),
    process_wait(Process, Status).

%!  must_run(+Program, +Arguments:list) is det.
%
%   Raises an error with what Program printed, unless it ends with status 0.

must_run(Program, Arguments) :-
    run_program(Program, Arguments, [], Status, Printed),
    (   Status == exit(0)
    ->  true
    ;   throw(error(process_error(Program, Status), context(_, Printed)))
    ).

%!  checkout_file(+Relative:atom, -Path:atom) is det.

checkout_file(Relative, Path) :-
    module_property(bt_test_programs, file(Here)),
    atom_concat('../../../', Relative, FromHere),
    absolute_file_name(FromHere, Path, [relative_to(Here)]).

%!  new_folder(-Folder:atom) is det.

new_folder(Folder) :-
    tmp_file(folder, Folder),
    make_directory(Folder).
