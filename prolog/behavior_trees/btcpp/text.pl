:- module(bt_btcpp_text,
          [ file_text/3                 % +File, -Text, -Encoding
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(dcg/basics), [blanks//0, remainder//1, string//1, string_without//2]).
:- use_module(library(lists), [member/2, nth0/3]).

/** <module> The text of an XML file, in a form that library(sgml) accepts

That parser knows few encodings, and it is stricter than the one in BehaviorTree.CPP.
*/

%!  file_text(+File, -Text, -Encoding) is det.
%
%   Text is File without its comments and its XML declaration, and with the same lines. Encoding
%   is `decoded` if Text holds characters, `utf8` if it holds the bytes of UTF-8, and unknown(Name)
%   if it holds other bytes.

file_text(File, Text, Encoding) :-
    setup_call_cleanup(open(File, read, In, [encoding(octet)]),
                       ( (   set_stream(In, encoding(bom))
                         ->  Marked = true
                         ;   Marked = false
                         ),
                         read_string(In, _, Raw)
                       ),
                       close(In)),
    without('<!--', '-->', Raw, Uncommented, _),
    without('<?xml', '?>', Uncommented, Plain, Declarations),
    escape_ampersands(Plain, Escaped),
    (   Marked == true
    ->  Text-Encoding = Escaped-decoded
    ;   declared_encoding(Declarations, Name)
    ->  decode(Name, Escaped, Text, Encoding)
    ;   Text-Encoding = Escaped-utf8
    ).

%   without(+Open, +Close, +Text0, -Text, -Removed): only the line breaks are left of each part
%   from Open to Close.

without(Open, Close, Text0, Text, Removed) :-
    atomic_list_concat(Parts, Close, Text0),
    without_ends(Parts, Open, Close, Kept, Removed),
    atomic_list_concat(Kept, Text).

without_ends([Last], _, _, [Last], []) :-
    !.
without_ends([Part|Parts], Open, Close, [Before, After|Kept], Removed) :-
    (   sub_atom(Part, Start, _, _, Open)
    ->  sub_atom(Part, 0, Start, _, Before),
        sub_atom(Part, Start, _, 0, Inside),
        findall('\n', sub_atom(Inside, _, _, _, '\n'), Breaks),
        atomic_list_concat(Breaks, After),
        Removed = [Inside|More]
    ;   Before-After = Part-Close,
        Removed = More
    ),
    without_ends(Parts, Open, Close, Kept, More).

% People write `a && b` in a script, and BehaviorTree.CPP takes any & that starts no known entity
% as itself. In a file that declares entities, using one is an error and not silently text.
escape_ampersands(Text0, Text) :-
    (   sub_atom(Text0, _, _, _, '<!ENTITY')
    ->  Text = Text0
    ;   atomic_list_concat([First|Parts], &, Text0),
        maplist(after_ampersand, Parts, Escaped),
        atomic_list_concat([First|Escaped], &, Text)
    ).

after_ampersand(Part, Escaped) :-
    (   member(Entity, ['amp;', 'lt;', 'gt;', 'quot;', 'apos;', #]),
        sub_atom(Part, 0, _, _, Entity)
    ->  Escaped = Part
    ;   atom_concat('amp;', Part, Escaped)
    ).

declared_encoding([Declaration|_], Name) :-
    atom_codes(Declaration, Codes),
    once(phrase(encoding_attribute(Value), Codes)),
    atom_codes(Name, Value).

encoding_attribute(Value) -->
    string(_), "encoding", blanks, "=", blanks, [_Quote], string_without(`"'`, Value), remainder(_).

decode(Name, Bytes, Text, Encoding) :-
    downcase_atom(Name, Lower),
    split_string(Lower, "-_ ", "", Parts),
    atomic_list_concat(Parts, Key),
    (   Key == utf8
    ->  Text-Encoding = Bytes-utf8
    ;   single_byte(Keys, Table),
        memberchk(Key, Keys)
    ->  atom_codes(Bytes, Codes0),
        maplist(character(Table), Codes0, Codes),
        atom_codes(Text, Codes),
        Encoding = decoded
    ;   Text-Encoding = Bytes-unknown(Name)
    ).

%   single_byte(?Names, ?First-Characters): the bytes from First on stand for Characters, and all
%   others for what they do in Latin-1.

single_byte([latin1, iso88591, ascii, usascii], 0-[]).
single_byte([latin9, iso885915],
            0xa4-[ 0x20ac, 0xa5, 0x160, 0xa7, 0x161, 0xa9, 0xaa, 0xab, 0xac, 0xad, 0xae, 0xaf, 0xb0,
                   0xb1, 0xb2, 0xb3, 0x17d, 0xb5, 0xb6, 0xb7, 0x17e, 0xb9, 0xba, 0xbb, 0x152, 0x153,
                   0x178
                 ]).
single_byte([windows1252, cp1252],
            0x80-[ 0x20ac, 0x81, 0x201a, 0x192, 0x201e, 0x2026, 0x2020, 0x2021, 0x2c6, 0x2030,
                   0x160, 0x2039, 0x152, 0x8d, 0x17d, 0x8f, 0x90, 0x2018, 0x2019, 0x201c, 0x201d,
                   0x2022, 0x2013, 0x2014, 0x2dc, 0x2122, 0x161, 0x203a, 0x153, 0x9d, 0x17e, 0x178
                 ]).

character(First-Characters, Byte, Character) :-
    Index is Byte - First,
    (   Index >= 0,
        nth0(Index, Characters, Found)
    ->  Character = Found
    ;   Character = Byte
    ).
