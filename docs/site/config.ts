/** The manual as a site. `xtask/src/manual.rs` builds it, from the pages that `scripts/manual/stage.py` has gathered. */

import { slug } from 'github-slugger';
import { defineConfig, type DefaultTheme } from 'vitepress';
import contents from '../contents.json' with { type: 'json' };

export default defineConfig({
  title: 'Shadecast',
  description: 'The manual of Shadecast, an open sun and shadow map',
  lang: 'en-GB',
  // Relative addresses let the site work from any host and sub-path.
  base: './',
  srcDir: 'pages',
  // scripts/manual/check_links.py does this, and also checks anchors and pictures.
  ignoreDeadLinks: true,
  vite: {
    build: {
      license: { fileName: 'THIRD-PARTY-LICENSES.txt' },
      // The search's index is one large file, which loads with the first search.
      chunkSizeWarningLimit: 2000,
    },
  },
  markdown: {
    // Anchors are those of GitHub, so that a link works there too.
    anchor: { slugify: (heading) => slug(heading) },
    // Braces are text here, as in a template of tiles.
    attrs: false,
    languageAlias: { csv: 'ini' },
  },
  themeConfig: {
    nav: [
      { text: 'Guides', link: '/docs/#guides' },
      { text: 'Reference', link: '/docs/#the-app' },
      { text: 'Changelog', link: '/CHANGELOG' },
    ],
    sidebar: contents satisfies DefaultTheme.SidebarItem[],
    search: { provider: 'local' },
    outline: [2, 3],
  },
});
