// The reader's own fonts serve, so the site ships none.
import DefaultTheme from 'vitepress/theme-without-fonts';
import './manual.css';

export default DefaultTheme;
