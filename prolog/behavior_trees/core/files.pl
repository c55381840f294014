:- module(bt_core_files,
          [ write_whole_file/4          % +File, +OpenOptions, -Stream, :Goal
          ]).
:- use_module(library(error), [is_of_type/2]).
:- use_module(library(filesex), [chmod/2, directory_file_path/3]).

/** <module> Writing a file so that a failure leaves the old one

Every library that saves a file does it through write_whole_file/4.
*/

:- meta_predicate write_whole_file(+, +, -, 0).

%!  write_whole_file(+File, +OpenOptions:list, -Stream, :Goal) is semidet.
%
%   Calls Goal once to write to Stream, which open/4 has opened with OpenOptions. Stream is a new
%   file in File's directory, and is renamed to File when it is complete. So if Goal fails, raises
%   an exception or is interrupted, or if the disk is full, File stays as it was.
%
%   The new file has the permissions of the old one. A symbolic link stays, and the file that it
%   leads to is replaced. What cannot be replaced is written directly: a device such as
%   `/dev/stdout`, a pipe, or a file in a directory that may not be changed.
%
%   @error io_error(write, File) if writing fails. Other errors are those of open/4 on File.

write_whole_file(File, Options, Stream, Goal) :-
    (   replaceable(File, Target)
    ->  draft_beside(Target, Draft),
        call_cleanup(( write_file(Draft, Options, Stream, File,
                                  ( copy_permissions(Target, Draft), Goal )),
                       rename_file(Draft, Target)
                     ),
                     delete_draft(Draft))
    ;   write_file(File, Options, Stream, File, Goal)
    ).

% Fails also where open/4 would refuse File, so that the error is open's own and names File.
replaceable(File, Target) :-
    is_of_type(text, File),
    text_to_string(File, Name),
    link_target(Name, Target),
    (   exists_file(Target)
    ->  true
    ;   \+ access_file(Target, exist)
    ),
    access_file(Target, write),
    file_directory_name(Target, Directory),
    exists_directory(Directory),
    access_file(Directory, write).

% A link such as /dev/stdout stands for a file that is open already, which a rename would cut off.
link_target(File, Target) :-
    (   read_link(File, _, Target)
    ->  \+ ( ( System = "/dev/" ; System = "/proc/" ), sub_string(File, 0, _, _, System) )
    ;   Target = File
    ).

% The name is hard to guess, since the directory may be shared, and it uses up no random number.
draft_beside(Target, Draft) :-
    current_prolog_flag(pid, Process),
    flag(bt_drafts, Count, Count + 1),
    get_time(Now),
    variant_sha1(Process-Count-Now, Hash),
    format(atom(Name), '.~w.tmp', [Hash]),
    file_directory_name(Target, Directory),
    directory_file_path(Directory, Name, Draft).

% library(filesex) sets a file's mode, but does not export its way of reading one.
copy_permissions(Target, Draft) :-
    (   exists_file(Target)
    ->  chmod(Draft, 0o600),
        files_ex:file_mode_(Target, Mode),
        Permissions is Mode /\ 0o777,
        chmod(Draft, Permissions)
    ;   true
    ).

delete_draft(Draft) :-
    (   exists_file(Draft)
    ->  delete_file(Draft)
    ;   true
    ).

% Past `ulimit -f` each attempt to write also raises a signal, and closing is a second attempt.
:- meta_predicate write_file(+, +, -, +, 0), write_and_close(+, +, -, +, 0).
write_file(Path, Options, Stream, File, Goal) :-
    catch(catch(write_and_close(Path, Options, Stream, File, Goal), Error, throw(Error)),
          error(signal(xfsz, _), _),
          throw(error(io_error(write, File), context(_, 'File too large')))).

% The first close/1 reports a full disk. The second is for a Goal that did not get that far.
write_and_close(Path, Options, Stream, File, Goal) :-
    setup_call_cleanup(open(Path, write, Stream, Options),
                       catch(( once(Goal), close(Stream) ),
                             error(io_error(write, Stream), Context),
                             throw(error(io_error(write, File), Context))),
                       (   is_stream(Stream)
                       ->  close(Stream, [force(true)])
                       ;   true
                       )).
