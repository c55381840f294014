:- module(bt_behaverify,
          [ load_behaverify/2,          % +File, +Name
            list_behaverify/2           % +File, +Name
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../behavior_trees', [define_tree/3]).
:- use_module(behaverify/parser, [parse_model/2]).
:- use_module(behaverify/problems, [located/3, warn/3]).
:- use_module(behaverify/tokens, [text_tokens/2]).
:- use_module(behaverify/translate, [translate/6]).
:- use_module(neural, []).
:- autoload('behaverify/listing', [list_definition/4]).

/** <module> Read BehaVerify's .tree models

A model becomes an ordinary tree, with its variables and specifications:

```
?- use_module(library(behavior_trees/behaverify)),
   use_module(library(behavior_trees/verify)).
?- load_behaverify('examples/ferry.tree', ferry),
   tick(ferry, Status),
   verify_all(ferry, Results).
```

A fault in the file raises `error(Formal, file(File, Line, Column, Offset))` and defines nothing.
Lines and columns count from 1.
*/

%!  load_behaverify(+File:text, +Name:callable) is det.
%
%   Defines the tree Name from the model in File. Prints a warning if BehaVerify's own verdicts
%   could differ, because its halting rules do.
%
%   @error syntax_error(_), type_error(_, _), existence_error(_, _) or domain_error(_, _) for a
%          fault in the model; resource_error(_) if it is too large.

load_behaverify(File, Name) :-
    read_model(File, Name, _, Root, Options),
    define_tree(Name, Root, Options).

%!  list_behaverify(+File:text, +Name:callable) is det.
%
%   Prints a Prolog source file that defines what load_behaverify/2 would.

list_behaverify(File, Name) :-
    read_model(File, Name, Libraries, Root, Options),
    list_definition(Libraries, Name, Root, Options).

read_model(File, Name, Libraries, Root, Options) :-
    absolute_file_name(File, Path, [access(read), extensions(['', tree])]),
    model_text(Path, Text),
    file_directory_name(Path, Directory),
    located(Path, Text, text_model(Text, Model)),
    located(Path, Text, translate(Model, Directory, Name, Root, Options, Warnings)),
    maplist(warn(Path, Text), Warnings),
    (   member(Variable, Model.variables),
        get_dict(given, Variable, network(_, _))
    ->  Libraries = [neural]
    ;   Libraries = []
    ).

text_model(Text, Model) :-
    text_tokens(Text, Tokens),
    parse_model(Tokens, Model).

model_text(Path, Text) :-
    Limit = 10_000_000,
    TooMany is Limit + 1,
    setup_call_cleanup(open(Path, read, In, [encoding(utf8), bom(true)]),
                       read_string(In, TooMany, Text),
                       close(In)),
    (   string_length(Text, TooMany)
    ->  throw(error(resource_error(behaverify(characters(Limit))), file(Path, 1, 1, 0)))
    ;   true
    ).
