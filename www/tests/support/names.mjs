import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { repo } from './folders.mjs';

/** For each entry of a checkout's package, its exports, each with the names of its members as its types declare them. */
export function declaredNames(checkout = repo()) {
  const { exports } = JSON.parse(readFileSync(join(checkout, 'package.json')));
  const entries = Object.entries(exports).filter(([, { types }]) => types);
  const roots = entries.map(([, { types }]) => join(checkout, types.replace(/lib\/(.*)\.d\.ts$/, 'src/$1.ts')));
  const program = ts.createProgram(roots, { module: ts.ModuleKind.NodeNext, types: [], skipLibCheck: true });
  const checker = program.getTypeChecker();

  const isOurs = ({ declarations = [] }) =>
    declarations.some((node) => !node.getSourceFile().fileName.includes('/node_modules/'));
  const isPublic = (member) =>
    !member.name.startsWith('#') && !member.getJsDocTags().some(({ name }) => name === 'internal');
  function membersOf(exported) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const types = [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)];
    const members = types
      .flatMap((type) => (type.isUnion() ? type.types : type))
      .flatMap((type) => type.getProperties());
    return [
      ...new Set(
        members
          .filter(isOurs)
          .filter(isPublic)
          .map(({ name }) => name),
      ),
    ];
  }
  function exportsOf(root) {
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(root)));
    return Object.fromEntries(symbols.map((symbol) => [symbol.name, membersOf(symbol)]));
  }
  return Object.fromEntries(entries.map(([entry], index) => [entry, exportsOf(roots[index])]));
}
